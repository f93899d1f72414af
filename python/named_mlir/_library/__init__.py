"""Operator schemas, and `register_op`."""
