"""Tensors whose dimensions have names."""

from . import _native

__version__ = _native.version
