"""Compiled functions, sharded tensors, `grad` and `vmap`."""
