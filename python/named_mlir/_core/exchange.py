"""Recognises other libraries' arrays, and shares or copies their memory."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from .._native import Array
from . import dtypes
from .dtypes import TensorType
from .errors import Error, NamedError
from .names import check_names
from .tensor import Tensor, get_array, make_tensor

if TYPE_CHECKING:
    from numpy.typing import NDArray


def from_array(array: Array) -> Tensor:
    """An unnamed tensor in the memory of `array`."""
    unnamed = (None,) * len(array.shape)
    element = dtypes.find_dtype(array.dtype)
    return make_tensor(
        TensorType(element, array.shape, unnamed, array.device), array, unnamed
    )


def is_labelled(value: object) -> bool:
    """Whether `value` is xarray's `DataArray` or `Variable`."""
    kind = type(value)
    return (
        kind not in (np.ndarray, Tensor)
        and hasattr(kind, "dims")
        and hasattr(kind, "__array__")
        and isinstance(value.dims, tuple)  # type: ignore[attr-defined]
    )


def is_read_by_numpy(value: object) -> bool:
    """Whether `value` is a NumPy, xarray or pandas array, which DLPack may refuse."""
    return (
        isinstance(value, np.ndarray)
        or is_labelled(value)
        or (hasattr(type(value), "__pandas_priority__") and type(value) is not Tensor)
    )


def is_foreign_array(value: object) -> bool:
    """Whether `value` is another library's array that can serve as a tensor."""
    if hasattr(type(value), "__dlpack__"):
        return not isinstance(value, Tensor | np.generic)
    return is_read_by_numpy(value)


def get_names(value: Any) -> tuple[str | None, ...] | None:
    """The names of our tensor or PyTorch's, or xarray's dims. None if it has none."""
    if is_labelled(value):
        try:
            return check_names(value.dims)
        except (NamedError, TypeError) as error:
            raise NamedError(
                f"the dims {value.dims} cannot be names: {error}; rename them, or "
                "pass the array's .values"
            ) from None
    is_named = hasattr(value, "has_names") and value.has_names()
    return tuple(value.names) if is_named else None


def check_plain(source: Any) -> None:
    """Refuses an array whose memory does not hold its values."""
    if type(source) is np.ndarray:
        return
    if isinstance(source, np.ndarray) and np.ma.is_masked(source):
        raise Error(
            "the array has masked elements, which a tensor cannot have; choose their "
            "value first, as with array.filled(numpy.nan)"
        )
    if hasattr(type(source), "is_neg") and source.is_neg():
        raise Error(
            "PyTorch has not applied this view's negation to its memory; pass "
            "tensor.resolve_neg()"
        )


def to_values(source: Any) -> NDArray[Any]:
    """Converts any array-like to a plain NumPy array, without a copy if possible."""
    values = np.asanyarray(source)
    check_plain(values)
    return np.asarray(values)


def copy_values(values: NDArray[Any]) -> Array:
    """A copy of an array of any byte order, or of the bfloat16 of `ml_dtypes`."""
    element = dtypes.find_dtype(values.dtype.name)
    native = np.asarray(values, values.dtype.newbyteorder("="))
    return Array.from_bytes(native.tobytes(), element._mlir, values.shape)


def share_or_copy(source: Any) -> Array:
    """The memory of any array-like: shared if DLPack allows, and otherwise a copy."""
    values = to_values(source)
    with contextlib.suppress(Error):
        return Array.from_dlpack(values)
    return copy_values(values)


def make_supplier(source: Any) -> Callable[[], Array]:
    """A function that returns the current values of `source`, shared if possible."""
    if type(source) is np.ndarray and source.flags.aligned:
        with contextlib.suppress(Error):
            shared = Array.from_dlpack(source)
            return lambda: shared
    return lambda: share_or_copy(source)


def to_numpy(tensor: Tensor, purpose: str) -> NDArray[Any]:
    """A NumPy view; from a device, a copy that is read-only so no write is lost."""
    array = get_array(tensor, purpose)
    if tensor._type.dtype is dtypes.bfloat16:
        raise TypeError("NumPy has no bfloat16; convert the tensor with .float()")
    if array.device == dtypes.CPU:
        return np.from_dlpack(array)
    values = np.from_dlpack(array.copy(dtypes.CPU))
    values.flags.writeable = False
    return values


def to_number(array: Array) -> Any:
    """Converts a scalar result of compiled code to a Python number."""
    return to_numpy(from_array(array), "read a number").item()
