"""Turns ATen's ops into `named` ops, with no names in their types.

Each family has a module of converters. A converter takes the importer and ATen's
arguments by name, with `x` for the first tensor.
"""

from . import (  # noqa: F401
    backward,
    contraction,
    creation,
    indexing,
    layer,
    pointwise,
    reduction,
    shape,
    strided,
    tables,
    transformer,
    window,
)
from .importer import Importer as Importer
from .importer import TensorMeta as TensorMeta
from .importer import UnsupportedError as UnsupportedError
from .importer import Value as Value
from .importer import has_converter as has_converter
