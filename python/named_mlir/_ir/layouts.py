"""The strides that a traced tensor would have if its ops ran eagerly."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._core.dtypes import CPU, TensorType
from .._core.errors import NamedError
from .._core.tensor import Tensor
from .._native import DYNAMIC
from .graph import Integers, Op
from .inference import find_view

#: A placeholder for dynamic sizes, with many divisors so that most splits fit.
_ANY_SIZE = 960


class Step(NamedTuple):
    """How a view was taken of its first operand."""

    op: Op
    #: Snapshots from when the view was taken.
    operands: Sequence[Tensor]
    extents: Sequence[object]

    def fill(self, extents: Sequence[int]) -> Op:
        """The op with these numbers in place of its traced ones."""
        unused = iter(extents)

        def fill(value: Any) -> Any:
            if type(value) is Integers:
                return Integers(map(fill, value))
            return next(unused) if value == DYNAMIC else value

        filled = [(name, fill(value)) for name, value in self.op.attributes]
        return self.op._replace(attributes=tuple(filled))


class Layout(NamedTuple):
    #: None if that depends on run-time values.
    is_contiguous: bool | None
    #: Whether several elements lie at one address.
    overlaps: bool


def _make_static(type: TensorType) -> TensorType:
    shape = [_ANY_SIZE if size is None else size for size in type.shape]
    return type._replace(shape=tuple(shape), device=CPU)


def _get_dense_strides(shape: Any) -> list[int]:
    return [math.prod(shape[dim + 1 :]) for dim in range(len(shape))]


def find_layout(steps: Sequence[Step]) -> Layout:
    """The layout of a contiguous tensor after the views `steps`."""
    type, strides = None, []
    is_exact, overlaps = True, False
    for step in steps:
        types = [_make_static(operand._type) for operand in step.operands]
        if type is None:
            type, strides = types[0], _get_dense_strides(types[0].shape)
        types[0] = types[0]._replace(shape=type.shape)
        is_exact = is_exact and not step.extents
        try:
            type, view = find_view(
                step.fill([_ANY_SIZE] * len(step.extents)), types, strides
            )
        except NamedError:  # The placeholder sizes do not fit.
            type, is_exact = None, False
            continue
        strides = _get_dense_strides(type.shape) if view is None else view
        overlaps = any(
            n != 1 and not s for n, s in zip(type.shape, strides, strict=True)
        )
    if type is None or not is_exact:
        return Layout(None if steps else True, overlaps)
    dims = zip(type.shape, strides, _get_dense_strides(type.shape), strict=True)
    is_empty = 0 in type.shape
    is_dense = is_empty or all(n == 1 or own == dense for n, own, dense in dims)
    return Layout(is_dense, overlaps and not is_empty)
