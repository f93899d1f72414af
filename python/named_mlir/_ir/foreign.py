"""Makes tensors of other libraries' arrays. The C++ rules check their names."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from .._core import dtypes
from .._core.errors import Error
from .._core.exchange import (
    check_plain,
    copy_values,
    from_array,
    get_names,
    is_labelled,
    is_read_by_numpy,
    share_or_copy,
    to_values,
)
from .._core.names import Pattern, to_pattern
from .._core.tensor import Tensor, get_array
from .._native import Array
from .graph import op
from .inference import infer


def refine(tensor: Tensor, names: Iterable[Pattern] | None) -> Tensor:
    """`refine_names` for a new tensor, outside of any trace."""
    if names is None:
        return tensor
    naming = op("refine_names", names=to_pattern(names))
    return infer(naming, [tensor], False).outputs[0].wrap(tensor._data, [tensor])


def share(source: Any) -> Tensor:
    """A tensor in the memory of another library's array, with its names."""
    memory = source.data if is_labelled(source) else source
    check_plain(memory)
    return refine(from_array(Array.from_dlpack(memory)), get_names(source))


def from_foreign(source: Any) -> Tensor:
    """`share`, or a copy of xarray's or pandas's values where that fails."""
    if isinstance(source, np.ndarray) or not is_read_by_numpy(source):
        return share(source)
    return refine(from_array(share_or_copy(source)), get_names(source))


class _Converted(Tensor):
    """A tensor for an array that NumPy may have copied to convert it."""

    __slots__ = ("_source",)
    _source: Any


def take_argument(source: Any) -> Tensor:
    """`from_foreign`, for a compiled function, which may write to it."""
    tensor = from_foreign(source)
    if isinstance(source, np.ndarray) or not is_read_by_numpy(source):
        return tensor
    own = object.__new__(_Converted)
    own._type, own._data, own._origins = tensor._type, tensor._data, tensor._origins
    own._source = source
    return own


def check_shared(argument: object, title: str) -> None:
    """Refuses a write that would reach only a copy of the caller's array."""
    if isinstance(argument, _Converted):
        array = get_array(argument, "write to an array")
        if 0 not in array.shape and (
            array.address != to_values(argument._source).ctypes.data
        ):
            raise Error(
                f"{title} is written, but its memory cannot be shared; pass a tensor "
                "or a NumPy array"
            )


def copy_from_numpy(source: Any, device: str) -> Tensor:
    """A copy of anything that NumPy can convert, with its names."""
    array = copy_values(to_values(source))
    tensor = from_array(array if device == dtypes.CPU else array.copy(device))
    return refine(tensor, get_names(source))
