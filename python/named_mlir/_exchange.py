"""Between tensors and other libraries' arrays."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _types
from ._errors import Error, current_line
from ._native import Array
from ._tensor import Tensor, get_array, make_tensor
from ._types import TensorType


def from_array(array: Array) -> Tensor:
    """An unnamed tensor in the memory of `array`."""
    unnamed = (None,) * len(array.shape)
    element = _types.find_dtype(array.dtype)
    return make_tensor(
        TensorType(element, array.shape, unnamed, array.device), array, unnamed
    )


def from_foreign(source: Any) -> Tensor:
    """A tensor in the memory of a DLPack array, with its names if it is PyTorch's."""
    tensor = from_array(Array.from_dlpack(source))
    if hasattr(source, "has_names") and source.has_names():
        here = current_line()
        tensor._type = tensor._type._replace(names=tuple(source.names))
        tensor._origins = tuple([here if name else None for name in source.names])
    return tensor


def copy_from_numpy(values: NDArray[Any], device: str) -> Tensor:
    """Takes any layout and byte order, and the bfloat16 of `ml_dtypes`."""
    element = _types.find_dtype(values.dtype.name)
    native = np.asarray(values, values.dtype.newbyteorder("="))
    array = Array.from_bytes(native.tobytes(), element._mlir, values.shape)
    return from_array(array if device == _types.CPU else array.copy(device))


def make_supplier(values: NDArray[Any]) -> Callable[[], Array]:
    """Gives what `values` holds at each call: in its memory, if DLPack can share it."""
    if values.flags.aligned:
        with contextlib.suppress(Error):
            shared = Array.from_dlpack(values)
            return lambda: shared
    return lambda: get_array(copy_from_numpy(values, _types.CPU), "pass on an array")


def to_numpy(tensor: Tensor, purpose: str) -> NDArray[Any]:
    """Shares host memory. The copy of a device's is read-only, so no write is lost."""
    array = get_array(tensor, purpose)
    if tensor._type.dtype is _types.bfloat16:
        raise TypeError("NumPy has no bfloat16; convert the tensor with .float()")
    if array.device == _types.CPU:
        return np.from_dlpack(array)
    values = np.from_dlpack(array.copy(_types.CPU))
    values.flags.writeable = False
    return values


def to_number(array: Array) -> Any:
    """A scalar result of compiled code."""
    return to_numpy(from_array(array), "read a number").item()
