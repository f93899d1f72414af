"""Tensors, dtypes, errors, trees, settings, and arrays of other libraries."""
