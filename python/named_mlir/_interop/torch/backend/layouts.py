"""Relates PyTorch's strides to the row-major tensors of compiled code."""

from __future__ import annotations

from typing import Any, NamedTuple

import sympy
import torch
from torch.utils._sympy.functions import Max


def _to_expr(number: Any) -> Any:
    """Strides hold `max(1, size)`, which differs from the size only if that is 0."""
    if isinstance(number, int):
        return number
    return number.node.expr.replace(
        lambda x: isinstance(x, Max) and len(x.args) == 2 and x.args[0] == 1,
        lambda x: x.args[1],
    )


def _is_equal(first: Any, second: Any) -> bool:
    """For all values of the symbols. It adds no guard."""
    gap = first - second
    return bool((gap if isinstance(gap, int) else sympy.expand(gap)) == 0)


def is_equal_size(first: Any, second: Any) -> bool:
    return _is_equal(_to_expr(first), _to_expr(second))


def _get_example(number: Any) -> int:
    return number if isinstance(number, int) else number.node.hint or 0


class Layout(NamedTuple):
    #: The dims from the outermost in memory. Those of size 1 keep their place.
    order: list[int]
    #: The dims along which one element is repeated.
    broadcast: list[int]
    #: Whether it is known to fill its memory from the start, in that order.
    is_dense: bool
    #: Whether it has exactly the strides of a row-major tensor.
    is_row_major: bool

    @property
    def is_permuted(self) -> bool:
        return self.order != sorted(self.order)


def find_layout(tensor: torch.Tensor) -> Layout:
    sizes, strides = [*map(_to_expr, tensor.shape)], [*map(_to_expr, tensor.stride())]
    dims = list(range(len(sizes)))
    if 0 in sizes:
        return Layout(dims, [], is_dense=True, is_row_major=False)
    broadcast = [dim for dim in dims if sizes[dim] != 1 and strides[dim] == 0]
    moving = [dim for dim in dims if sizes[dim] != 1 and dim not in broadcast]
    inner: list[int] = []
    rest, step = [*moving], 1
    while found := [dim for dim in rest if _is_equal(strides[dim], step)]:
        inner.insert(0, found[0])
        rest.remove(found[0])
        step *= sizes[found[0]]
    rest.sort(key=lambda dim: -_get_example(tensor.stride(dim)))
    by_stride = iter(rest + inner)
    order = [next(by_stride) if dim in moving else dim for dim in dims]
    is_dense = not (rest or broadcast) and _to_expr(tensor.storage_offset()) == 0
    is_row_major, step = is_dense, 1
    for dim in reversed(dims):
        is_row_major = is_row_major and _is_equal(strides[dim], step)
        step *= sizes[dim]
    return Layout(order, broadcast, is_dense, is_row_major)


def spread(
    dense: torch.Tensor,
    order: list[int],
    broadcast: list[int],
    sizes: list[int],
    strides: list[int],
    offset: int,
) -> torch.Tensor:
    """A copy of `dense`, whose dims are in `order`, in any layout."""
    span = sum(max(n - 1, 0) * step for n, step in zip(sizes, strides, strict=True))
    result = dense.new_zeros(offset + span + 1).as_strided_(sizes, strides, offset)
    once = tuple([slice(1 if dim in broadcast else None) for dim in order])
    result.permute(order)[once] = dense[once]
    return result
