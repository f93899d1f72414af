"""Tensors whose dims have names: PyTorch's API, checked and compiled by MLIR."""

from typing import TYPE_CHECKING as _TYPE_CHECKING

from . import _native
from . import _ops as _ops
from . import nn as nn
from ._check.hints import expect as expect
from ._check.hints import relabel as relabel
from ._core import pickles as _pickles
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
from ._core.trees import tree_map as tree_map
from ._dispatch import spellings as _spellings
from ._dispatch.arguments import ValuesIndices as ValuesIndices
from ._dispatch.dispatch import strict as strict
from ._dispatch.seeds import Generator as Generator
from ._dispatch.seeds import manual_seed as manual_seed
from ._interop import numpy as _numpy  # noqa: F401
from ._interop import xarray as _xarray  # noqa: F401
from ._ir.numbers import TracedNumber as TracedNumber

if _TYPE_CHECKING:
    from ._deferred import *  # noqa: F403
    from ._functions import *  # noqa: F403
else:
    _pickles.publish(globals().values())
    _pickles.serve_old_names()
    globals().update(_spellings.FUNCTIONS)

    def _import_deferred() -> None:
        from . import _deferred

        public = {k: v for k, v in vars(_deferred).items() if k[0] != "_"}
        _pickles.publish(public.values())
        globals().update(public)
        # Python finds a module's attributes faster if it has no `__getattr__`.
        globals().pop("__getattr__", None)

    def __getattr__(name: str) -> object:
        # `import *` asks for `__all__` before it reads the module's dict.
        if name == "__all__" or not name.startswith("_"):
            _import_deferred()
        if name not in globals():
            raise AttributeError(f"module 'named_mlir' has no attribute '{name}'")
        return globals()[name]

    def __dir__() -> list[str]:
        _import_deferred()
        return list(globals())


half, float, double = float16, float32, float64
short, int, long = int16, int32, int64

__version__ = _native.version
