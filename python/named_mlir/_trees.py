"""Nested containers of tensors, as `jit` takes and returns them."""

from __future__ import annotations

import copy
import dataclasses
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ._exchange import from_array
from ._native import Array
from ._tensor import Tensor


def _split(value: Any) -> tuple[object, Iterable[Any]] | None:
    """A container's keys or length, and its items. None for anything else."""
    if isinstance(value, tuple | list):
        return len(value), value
    if isinstance(value, dict):
        return tuple([(type(key), key) for key in value]), value.values()
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return None, [getattr(value, f.name) for f in dataclasses.fields(value)]
    return None


def _refill(container: Any, items: list[Any]) -> Any:
    """A container like the given one, with other items."""
    if isinstance(container, tuple | list):
        return getattr(container, "_make", type(container))(items)
    result = copy.copy(container)
    if isinstance(container, dict):
        result.update(zip(container, items, strict=True))
        return result
    for field, item in zip(dataclasses.fields(container), items, strict=True):
        object.__setattr__(result, field.name, item)
    return result


def is_foreign_array(value: object) -> bool:
    return hasattr(type(value), "__dlpack__") and not isinstance(
        value, Tensor | np.generic
    )


def flatten(values: Iterable[Any], key: list[object], tensors: list[Tensor]) -> None:
    """Appends the tensors in `values`, and all else that a trace depends on to `key`.

    Another library's array counts as an unnamed tensor.
    """
    for value in values:
        if isinstance(value, Tensor):
            key.append(value._type)
            tensors.append(value)
        elif parts := _split(value):
            key.append((type(value), parts[0], None))
            flatten(parts[1], key, tensors)
        elif is_foreign_array(value):
            flatten([from_array(Array.from_dlpack(value))], key, tensors)
        elif isinstance(value, float | np.floating):
            # Equality would confuse 0.0 with -0.0, and never find a NaN.
            key.append((type(value), repr(value)))
        else:
            key.append((type(value), value))


def map_leaves(function: Callable[[Any], Any], value: Any) -> Any:
    """Applies `function` to all that is not a container, in the order of `flatten`."""
    parts = None if isinstance(value, Tensor) else _split(value)
    if parts is None:
        return function(value)
    return _refill(value, [map_leaves(function, item) for item in parts[1]])
