"""Relates PyTorch's strides to the row-major tensors of compiled code."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

#: Stands for each symbol if some have no example.
_ANY_SIZE = 1009


def _get_examples(numbers: Sequence[Any]) -> list[int]:
    """Values that the symbols could have, found without a guard."""
    nodes = [None if isinstance(x, int) else x.node for x in numbers]
    if all(not node or node.hint is not None for node in nodes):
        return [
            int(node.hint) if node else x
            for x, node in zip(numbers, nodes, strict=True)
        ]
    return [
        int(node.expr.subs(dict.fromkeys(node.expr.free_symbols, _ANY_SIZE)))
        if node
        else x
        for x, node in zip(numbers, nodes, strict=True)
    ]


class Layout(NamedTuple):
    #: The dims from the outermost in memory. Those of size 1 keep their place.
    order: list[int]
    #: The dims along which one element is repeated.
    broadcast: list[int]
    #: Whether it fills its memory from the start.
    is_dense: bool
    #: Whether it has exactly the strides of a row-major tensor.
    is_row_major: bool

    @property
    def is_permuted(self) -> bool:
        return self.order != sorted(self.order)


def find_layout(tensor: torch.Tensor) -> Layout:
    rank = tensor.dim()
    *numbers, offset = _get_examples(
        [*tensor.shape, *tensor.stride(), tensor.storage_offset()]
    )
    sizes, strides = numbers[:rank], numbers[rank:]
    moving = [dim for dim in range(rank) if sizes[dim] != 1]
    broadcast = [
        d for d in moving if isinstance(tensor.stride(d), int) and not strides[d]
    ]
    moving = [dim for dim in moving if dim not in broadcast]
    by_stride = iter(sorted(moving, key=lambda dim: -strides[dim]))
    order = [next(by_stride) if dim in moving else dim for dim in range(rank)]
    expected, step = [0] * rank, 1
    for dim in reversed(order):
        expected[dim], step = step, step * max(sizes[dim], 1)
    fills = not broadcast and all(strides[dim] == expected[dim] for dim in moving)
    is_dense = 0 in sizes or (fills and not offset)
    is_row_major = is_dense and strides == expected and order == sorted(order)
    return Layout(order, [] if 0 in sizes else broadcast, is_dense, is_row_major)


def spread(
    dense: torch.Tensor,
    order: list[int],
    broadcast: list[int],
    sizes: Any,
    strides: Any,
    offset: int,
) -> torch.Tensor:
    """A copy of `dense`, whose dims are in `order`, in a layout that is not dense."""
    span = sum((size - 1) * stride for size, stride in zip(sizes, strides, strict=True))
    result = dense.new_zeros(offset + span + 1).as_strided_(sizes, strides, offset)
    once = tuple([0 if dim in broadcast else slice(None) for dim in order])
    result.permute(order)[once] = dense[once]
    return result
