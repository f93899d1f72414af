"""Compiled functions, sharded tensors, `grad` and `vmap`."""

import functools

from .._core.pickles import find_old_name

__getattr__ = functools.partial(find_old_name, __name__)
