"""Views that are given by strides in memory."""

from __future__ import annotations

import math
from typing import Any

from .importer import Importer, Int, Shape, UnsupportedError, Value, converts, is_static


def _list_places(g: Importer, sizes: Shape, steps: Shape, start: Int = 0) -> Value:
    """A tensor of `sizes`, which grows along each dim by its step."""
    places: Any = g.op("cast", start, result="i64") if start or not sizes else 0
    for place, (size, step) in enumerate(zip(sizes, steps, strict=True), 1):
        along = g.reshape(
            g.arange(size, 0, step), (size,) + (1,) * (len(sizes) - place)
        )
        places = g.op("add", along, places)
    assert isinstance(places, Value)
    return places


def _look_up_strided(
    g: Importer, x: Value, dim: int, sizes: Shape, steps: Shape
) -> Value:
    """Replaces `dim` by dims of `sizes`, each of which moves along it by its step."""
    return g.op("lookup", x, _list_places(g, sizes, steps), dims=(dim,))


@converts("unfold unfold_copy")
def unfold(g: Importer, x: Value, dimension: int, size: int, step: int) -> Value:
    if not x.rank:
        return g.expand(x, g.out.shape)
    dim = x.wrap(dimension)
    x = _look_up_strided(g, x, dim, (g.out.shape[dim], size), (step, 1))
    return g.permute(x, [*range(dim + 1), *range(dim + 2, x.rank), dim + 1])


@converts("as_strided")
def as_strided(
    g: Importer, x: Value, size: Shape, stride: Shape, storage_offset: int | None = None
) -> Value:
    """Each new dim must move along one old one, and stay inside it."""
    if not x.strides or storage_offset not in (None, x.strides[1]):
        raise UnsupportedError("as_strided with another offset")
    if not is_static(*x.shape, *x.strides[0], *size, *stride):
        raise UnsupportedError("as_strided with dynamic sizes")
    old = [(x.strides[0][dim], dim) for dim in range(x.rank) if x.shape[dim] > 1]
    moves: list[list[tuple[int, int]]] = [[] for _ in x.shape]
    for new in (new for new in range(len(size)) if size[new] > 1):
        unit, dim = max((own for own in old if own[0] <= stride[new]), default=(0, 0))
        if not unit or stride[new] % unit:
            raise UnsupportedError("as_strided across dims")
        moves[dim].append((new, stride[new] // unit))
    for dim, own in reversed(list(enumerate(moves))):
        sizes, steps = [size[new] for new, _ in own], [step for _, step in own]
        if sum((size[new] - 1) * step for new, step in own) >= x.shape[dim]:
            raise UnsupportedError("as_strided across dims")
        if len(own) > 1:
            x = _look_up_strided(g, x, dim, sizes, steps)
        else:
            x = g.narrow(x, dim, 0, math.prod(sizes), math.prod(steps))
    order = [new for own in moves for new, _ in own]
    x = g.reshape(x, [size[new] for new in order])
    return g.reshape(g.permute(x, [order.index(new) for new in sorted(order)]), size)


@converts("as_strided_scatter", for_check=False)
def as_strided_scatter(
    g: Importer,
    x: Value,
    src: Value,
    size: Shape,
    stride: Shape,
    storage_offset: int | None = None,
) -> Value:
    """`x` must fill its memory."""
    assert x.strides
    strides, offset = x.strides
    order = sorted(range(x.rank), key=lambda dim: -strides[dim])
    count = 1
    for dim in reversed(order):
        if offset or (x.shape[dim] != 1 and strides[dim] != count):
            raise UnsupportedError("as_strided_scatter into a tensor with gaps")
        count *= x.shape[dim]
    stored = g.permute(x, order)
    places = _list_places(g, size, stride, storage_offset or 0)
    flat = g.op("index_put", g.reshape(stored, [count]), src, places, dims=(0,))
    stored = g.reshape(flat, stored.shape)
    return g.permute(stored, [order.index(dim) for dim in range(x.rank)])
