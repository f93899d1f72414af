"""Pickling. Stored pickles name `restore` in this module, so it must stay here."""

from __future__ import annotations

from typing import Any

from ._core import dtypes
from ._core.errors import Error
from ._core.exchange import from_array
from ._core.tensor import Tensor, get_array
from ._dispatch.dispatch import in_mode
from ._native import Array

VERSION = 1


def reduce(tensor: Tensor) -> tuple[Any, ...]:
    element, shape, names, device = tensor._type
    data = get_array(tensor, "pickle a tensor").to_bytes()
    return restore, (VERSION, element._name, shape, names, device, data)


def restore(version: int, *fields: Any) -> Tensor:
    """Version 1 holds the elements in row-major order, little-endian."""
    if version != VERSION:
        raise Error(
            f"the tensor was pickled in version {version} of the format, but this "
            f"release reads up to {VERSION}"
        )
    element, shape, names, device, data = fields
    array = Array.from_bytes(data, dtypes.find_dtype(element)._mlir, shape)
    with in_mode(trace=None):
        return from_array(array).to(device).rename(*names)
