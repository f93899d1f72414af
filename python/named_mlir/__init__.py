"""Tensors whose dims have names: PyTorch's API, checked and compiled by MLIR."""

from typing import TYPE_CHECKING as _TYPE_CHECKING

from . import _native, _spellings
from . import _numpy as _numpy
from . import _ops as _ops
from . import _xarray as _xarray
from . import nn as nn
from ._arguments import ValuesIndices as ValuesIndices
from ._dispatch import strict as strict
from ._errors import Error as Error
from ._errors import NamedError as NamedError
from ._errors import NamedWarning as NamedWarning
from ._errors import RangeError as RangeError
from ._errors import TracingError as TracingError
from ._files import load_tensors as load_tensors
from ._files import save_tensors as save_tensors
from ._gather import from_local_part as from_local_part
from ._jit import JitFunction as JitFunction
from ._jit import jit as jit
from ._numbers import TracedNumber as TracedNumber
from ._parts import get_rank as get_rank
from ._parts import get_world_size as get_world_size
from ._parts import local_part as local_part
from ._programs import CompiledFunction as CompiledFunction
from ._programs import compile as compile
from ._programs import load as load
from ._random import Generator as Generator
from ._random import manual_seed as manual_seed
from ._registry import register_op as register_op
from ._schema import Schema as Schema
from ._schema import SchemaArgument as SchemaArgument
from ._schema import SchemaError as SchemaError
from ._schema import SchemaType as SchemaType
from ._schema import parse_schema as parse_schema
from ._settings import cache_info as cache_info
from ._settings import get_num_threads as get_num_threads
from ._settings import set_num_threads as set_num_threads
from ._tensor import Tensor as Tensor
from ._torch import to_torch as to_torch
from ._transforms import grad as grad
from ._transforms import value_and_grad as value_and_grad
from ._transforms import vmap as vmap
from ._types import bfloat16 as bfloat16
from ._types import bool as bool
from ._types import dtype as dtype
from ._types import float16 as float16
from ._types import float32 as float32
from ._types import float64 as float64
from ._types import int8 as int8
from ._types import int16 as int16
from ._types import int32 as int32
from ._types import int64 as int64
from ._types import uint8 as uint8

if _TYPE_CHECKING:
    from ._functions import *  # noqa: F403
else:
    globals().update(_spellings.FUNCTIONS)

half, float, double = float16, float32, float64
short, int, long = int16, int32, int64

__version__ = _native.version
