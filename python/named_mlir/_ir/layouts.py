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

#: The view ops that copy an operand whose strides do not suit them.
RESHAPES = ("flatten", "reshape")


class Step(NamedTuple):
    """How a view was taken of its first operand."""

    op: Op
    #: Snapshots from when the view was taken.
    operands: Sequence[Tensor]
    #: Numbers, or for `select` also a tensor of rank 0.
    extents: Sequence[object]
    #: Those of the view, before any write has named it.
    names: Sequence[str | None] = ()
    #: Whether only a call knows if it would eagerly be a copy.
    may_copy: bool = False

    def get_attributes(self) -> dict[str, Any]:
        """With the extents in their places."""
        return dict(self.fill(self.extents).attributes)

    def fill(self, extents: Sequence[Any]) -> Op:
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
    #: Whether the last step is a copy; None if that depends on run-time values.
    is_copy: bool | None = False


def _make_static(type: TensorType) -> TensorType:
    shape = [_ANY_SIZE if size is None else size for size in type.shape]
    return type._replace(shape=tuple(shape), device=CPU)


def _get_dense_strides(shape: Any) -> list[int]:
    return [math.prod(shape[dim + 1 :]) for dim in range(len(shape))]


def _find_view(
    step: Step, type: TensorType, strides: Sequence[int]
) -> tuple[TensorType, list[int] | None]:
    """`find_view` for placeholder sizes. Any index of `select` gives these strides."""
    types = [_make_static(operand._type) for operand in step.operands]
    types[0] = types[0]._replace(shape=type.shape)
    number = 0 if step.op.name == "select" else _ANY_SIZE
    return find_view(step.fill([number] * len(step.extents)), types, strides)


def find_layout(steps: Sequence[Step]) -> Layout:
    """The layout of a contiguous tensor after the views `steps`."""
    type, strides = None, []
    is_exact, overlaps = True, False
    is_copy: bool | None = False
    is_dense: bool | None = True
    for step in steps:
        if type is None:
            type = _make_static(step.operands[0]._type)
            strides = _get_dense_strides(type.shape)
        # Such a step keeps the order of the elements, whatever its extents are.
        stays_dense = is_dense and step.op.name in RESHAPES
        is_exact = is_exact and (not step.extents or step.op.name == "select")
        try:
            type, view = _find_view(step, type, strides)
        except NamedError:  # The placeholder sizes do not fit.
            type, is_exact = None, False
            is_copy, is_dense = (False, True) if stays_dense else (None, None)
            continue
        is_copy = False if stays_dense else view is None if is_exact else None
        dense = _get_dense_strides(type.shape)
        strides = dense if view is None else view
        dims = list(zip(type.shape, strides, dense, strict=True))
        is_empty = 0 in type.shape
        overlaps = not is_empty and any(n != 1 and not own for n, own, _ in dims)
        is_dense = stays_dense or (
            is_empty or all(n == 1 or own == usual for n, own, usual in dims)
            if is_exact
            else None
        )
    return Layout(is_dense, overlaps, is_copy)


def find_sources(step: Step, whole: Tensor, part: Tensor) -> list[int | None] | None:
    """For each dim of the view `part`, that of `whole` which it is, or None at size 1.

    The result is None if the step broadcasts.
    """
    if step.op.name in ("expand", "expand_as"):
        added = part._type.shape[: part.dim() - whole.dim()]
        sizes = zip(
            (1,) * len(added) + whole._type.shape, part._type.shape, strict=True
        )
        if any(old == 1 and new != 1 for old, new in sizes):
            return None
        kept = enumerate(whole._type.shape)
        return [None] * len(added) + [None if n == 1 else dim for dim, n in kept]
    type, strides = _find_view(
        step, _make_static(whole._type), range(1, whole.dim() + 1)
    )
    assert strides is not None
    return [
        None if n == 1 else own - 1 for n, own in zip(type.shape, strides, strict=True)
    ]
