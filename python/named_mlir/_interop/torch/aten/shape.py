"""Ops that reshape, slice, broadcast, join or rearrange tensors."""

from __future__ import annotations

import itertools
import math
from typing import Any

from .importer import Importer, Shape, UnsupportedError, Value, convert_each, converts


@converts("_reshape_alias _unsafe_view reshape squeeze unsqueeze view view_copy")
def reshape(g: Importer, x: Value, dtype: Any = None, **sizes: Any) -> Value:
    if dtype:
        raise UnsupportedError("a view cannot change the element type")
    return g.reshape(x, g.out.shape)


@converts("expand expand_copy")
def expand(g: Importer, x: Value, size: Shape) -> Value:
    return g.expand(x, g.out.shape)


@converts("permute permute_copy")
def permute(g: Importer, x: Value, dims: Shape) -> Value:
    return g.permute(x, dims)


@converts("t transpose transpose_copy")
def transpose(g: Importer, x: Value, dim0: int = 0, dim1: int = -1) -> Value:
    swap = {x.wrap(dim0): dim1, x.wrap(dim1): dim0}
    return g.permute(x, [swap.get(dim, dim) for dim in range(x.rank)])


def _find_start(x: Value, dim: int, start: int | None) -> int:
    return slice(start, None).indices(x.shape[dim])[0]


@converts("slice slice_copy")
def slice_(
    g: Importer,
    x: Value,
    dim: int = 0,
    start: int | None = None,
    end: int | None = None,
    step: int = 1,
) -> Value:
    return g.narrow(x, dim, _find_start(x, dim, start), g.out.shape[dim], step)


@converts("select select_copy")
def select(g: Importer, x: Value, dim: int, index: int) -> Value:
    return g.op("select", x, dim=x.wrap(dim), index=index % x.shape[dim])


@converts("unbind")
def unbind(g: Importer, x: Value, dim: int = 0) -> list[Value]:
    return [select(g, x, dim, index) for index in range(x.shape[dim])]


@converts("split split_with_sizes unsafe_split unsafe_split_with_sizes")
def split(g: Importer, x: Value, dim: int = 0, **sizes: Any) -> list[Value]:
    lengths = [out.shape[dim] for out in g.outs]
    starts = itertools.accumulate(lengths[:-1], initial=0)
    return [g.narrow(x, dim, *part) for part in zip(starts, lengths, strict=True)]


@converts("slice_scatter")
def slice_scatter(
    g: Importer,
    x: Value,
    src: Value,
    dim: int = 0,
    start: int | None = None,
    end: int | None = None,
    step: int = 1,
) -> Value:
    start = _find_start(x, dim, start)
    return g.op("slice_scatter", x, src, dim=x.wrap(dim), start=start, step=step)


@converts("select_scatter")
def select_scatter(g: Importer, x: Value, src: Value, dim: int, index: int) -> Value:
    return slice_scatter(g, x, g.op("unsqueeze", src, dim=x.wrap(dim)), dim, index)


@converts("diagonal")
def diagonal(
    g: Importer, x: Value, offset: int = 0, dim1: int = 0, dim2: int = 1
) -> Value:
    return g.op("diagonal", x, dims=(dim1, dim2), offset=offset)


@converts("cat")
def cat(g: Importer, tensors: list[Value], dim: int = 0) -> Value:
    parts = [x for x in tensors if 0 not in x.shape]
    return g.op("cat", *parts, dims=(dim,)) if len(parts) > 1 else parts[0]


@converts("stack")
def stack(g: Importer, tensors: list[Value], dim: int = 0) -> Value:
    return g.op("stack", *tensors, dim=dim)


@converts("repeat")
def repeat(g: Importer, x: Value, repeats: Shape) -> Value:
    x = g.reshape(x, (1,) * (len(repeats) - x.rank) + x.shape)
    dims = tuple([dim for dim, count in enumerate(repeats) if count != 1])
    return g.op("repeat", x, dims=dims, counts=[repeats[dim] for dim in dims])


@converts("flip")
def flip(g: Importer, x: Value, dims: Shape) -> Value:
    return g.op("flip", x, dims=tuple(dims))


@converts("roll")
def roll(g: Importer, x: Value, shifts: Shape, dims: Shape = ()) -> Value:
    return g.op("roll", x, dims=tuple(dims) or None, shifts=[*shifts])


def _triangle(op: str, g: Importer, x: Value, diagonal: int = 0) -> Value:
    return g.op(op, x, diagonal=diagonal)


convert_each("tril triu", _triangle)


def _look_up_strided(
    g: Importer, x: Value, dim: int, sizes: Shape, steps: Shape
) -> Value:
    """Replaces `dim` by dims of `sizes`, each of which moves along it by its step."""
    index: Any = 0
    for place, (size, step) in enumerate(zip(sizes, steps, strict=True), 1):
        along = g.reshape(
            g.arange(size, 0, step), (size,) + (1,) * (len(sizes) - place)
        )
        index = g.op("add", along, index)
    return g.op("lookup", x, index, dims=(dim,))


@converts("unfold unfold_copy")
def unfold(g: Importer, x: Value, dimension: int, size: int, step: int) -> Value:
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
