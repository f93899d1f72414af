"""Tensors whose dims have names: PyTorch's API, checked and compiled by MLIR."""

from typing import TYPE_CHECKING as _TYPE_CHECKING

from . import _native
from . import _ops as _ops
from . import nn as nn
from ._core.dtypes import bfloat16 as bfloat16
from ._core.dtypes import bool as bool
from ._core.dtypes import dtype as dtype
from ._core.dtypes import float16 as float16
from ._core.dtypes import float32 as float32
from ._core.dtypes import float64 as float64
from ._core.dtypes import int8 as int8
from ._core.dtypes import int16 as int16
from ._core.dtypes import int32 as int32
from ._core.dtypes import int64 as int64
from ._core.dtypes import uint8 as uint8
from ._core.errors import Error as Error
from ._core.errors import NamedError as NamedError
from ._core.errors import NamedWarning as NamedWarning
from ._core.errors import RangeError as RangeError
from ._core.errors import TracingError as TracingError
from ._core.settings import cache_info as cache_info
from ._core.settings import get_num_threads as get_num_threads
from ._core.settings import set_num_threads as set_num_threads
from ._core.tensor import Tensor as Tensor
from ._dispatch import spellings as _spellings
from ._dispatch.arguments import ValuesIndices as ValuesIndices
from ._dispatch.dispatch import strict as strict
from ._dispatch.seeds import Generator as Generator
from ._dispatch.seeds import manual_seed as manual_seed
from ._interop import numpy as _numpy  # noqa: F401
from ._interop import xarray as _xarray  # noqa: F401
from ._interop.files import load_tensors as load_tensors
from ._interop.files import save_tensors as save_tensors
from ._interop.torch import to_torch as to_torch
from ._ir.numbers import TracedNumber as TracedNumber
from ._jit.from_mlir import CompiledFunction as CompiledFunction
from ._jit.from_mlir import compile as compile
from ._jit.from_mlir import load as load
from ._jit.function import JitFunction as JitFunction
from ._jit.function import jit as jit
from ._jit.gather import from_local_part as from_local_part
from ._jit.sharded import get_rank as get_rank
from ._jit.sharded import get_world_size as get_world_size
from ._jit.sharded import local_part as local_part
from ._jit.transforms import grad as grad
from ._jit.transforms import value_and_grad as value_and_grad
from ._jit.transforms import vmap as vmap
from ._library.registry import register_op as register_op
from ._library.schema import Schema as Schema
from ._library.schema import SchemaArgument as SchemaArgument
from ._library.schema import SchemaError as SchemaError
from ._library.schema import SchemaType as SchemaType
from ._library.schema import parse_schema as parse_schema

if _TYPE_CHECKING:
    from ._functions import *  # noqa: F403
else:
    globals().update(_spellings.FUNCTIONS)

half, float, double = float16, float32, float64
short, int, long = int16, int32, int64

__version__ = _native.version
