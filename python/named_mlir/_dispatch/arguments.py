"""Converts arguments in PyTorch's forms to the dialect's attributes."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, SupportsIndex, TypeAlias

from .._core.errors import NamedError
from .._core.names import to_name
from .._core.tensor import Tensor
from .._ir.numbers import TracedNumber
from .._native import DYNAMIC

#: A dim, by name or by position.
Dim: TypeAlias = str | int
Dims: TypeAlias = Dim | Sequence[Dim]
Size: TypeAlias = int | TracedNumber
#: The sizes of a new tensor. A dict gives their names too, as `Tensor.sizes` does.
Shape: TypeAlias = Sequence[Size] | Mapping[Any, Size]
Number: TypeAlias = bool | int | float | TracedNumber
Operand: TypeAlias = Tensor | Number


class ValuesIndices(NamedTuple):
    """The elements that an op selected, and their indices."""

    values: Tensor
    indices: Tensor


def check_tensors(function: str, *values: Any) -> list[Tensor]:
    """Refuses numbers too, which an op would take for tensors of rank 0."""
    for value in values:
        if not isinstance(value, Tensor):
            raise TypeError(f"{function}() needs a tensor, not {type(value).__name__}")
    return list(values)


def to_dim(dim: Any) -> Dim:
    if dim is None:
        raise NamedError(
            "None cannot be looked up; refer to an unnamed dim by position"
        )
    if isinstance(dim, bool):
        raise TypeError("a dim is a name or a position, not a bool")
    return to_name(dim) if isinstance(dim, str) else operator.index(dim)


def to_dims(dims: Any) -> tuple[Dim, ...] | None:
    """A tuple of dims, or None for all dims if `dims` is None or empty."""
    if isinstance(dims, tuple | list):
        return tuple([to_dim(dim) for dim in dims]) or None
    return None if dims is None else (to_dim(dims),)


def unpack(arguments: tuple[Any, ...]) -> Sequence[Any]:
    """The items of `f(2, 3)` or of `f((2, 3))`."""
    is_packed = len(arguments) == 1 and isinstance(arguments[0], tuple | list)
    return arguments[0] if is_packed else arguments


def unpack_either(arguments: tuple[Any, ...], keyword: Any, name: str) -> Sequence[Any]:
    """`unpack`, where the items may be given as the keyword `name` instead."""
    if bool(arguments) == (keyword is not None):
        raise TypeError(f"give the {name} once, as arguments or as {name}=")
    return unpack(arguments or (keyword,))


class Extents(list[Size]):
    """Collects an op's dynamic integers, which become its `index` operands."""

    def take(self, value: SupportsIndex) -> int:
        if isinstance(value, TracedNumber):
            self.append(value)
            return DYNAMIC
        return max(DYNAMIC + 1, min(operator.index(value), -DYNAMIC - 1))
