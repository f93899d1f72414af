"""Building MLIR through the C API: single ops, and traces of functions."""
