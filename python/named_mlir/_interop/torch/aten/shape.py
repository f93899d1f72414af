"""Ops that reshape, slice, broadcast, join or rearrange tensors."""

from __future__ import annotations

import itertools
import math
from typing import Any

from .importer import (
    Importer,
    Int,
    Shape,
    TensorMeta,
    UnsupportedError,
    Value,
    convert_each,
    converts,
    is_static,
)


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


def _find_start(g: Importer, x: Value, dim: int, start: Int | None) -> Int:
    size, start = x.shape[dim], 0 if start is None else start
    if not g.sizes or is_static(size, start):
        return slice(start, None).indices(size)[0]
    return g.sizes.clamp(start + size * g.sizes.clamp(-start, 0, 1), 0, size)


@converts("slice slice_copy")
def slice_(
    g: Importer,
    x: Value,
    dim: int = 0,
    start: int | None = None,
    end: int | None = None,
    step: int = 1,
) -> Value:
    if g.out.shape[dim] == x.shape[dim]:
        return x
    if is_static(x.shape[dim], *[n for n in (start, end) if n is not None]):
        return g.narrow(
            x, dim, _find_start(g, x, dim, start), g.out.shape[dim], int(step)
        )
    return g.op("slice", x, dim=x.wrap(dim), start=start, stop=end, step=int(step))


@converts("select select_copy")
def select(g: Importer, x: Value, dim: int, index: int) -> Value:
    index = index % x.shape[dim] if is_static(index, x.shape[dim]) else index
    return g.op("select", x, dim=x.wrap(dim), index=index)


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
    if 0 in src.shape:
        return x
    if g.sizes and src.shape[dim] == x.shape[dim]:
        return src
    start = _find_start(g, x, dim, start)
    return g.op("slice_scatter", x, src, dim=x.wrap(dim), start=start, step=int(step))


@converts("select_scatter")
def select_scatter(g: Importer, x: Value, src: Value, dim: int, index: int) -> Value:
    # Each form finds its place as `select` does, so that the two can cancel.
    dim = x.wrap(dim)
    if is_static(index) and (index >= 0 or is_static(x.shape[dim])):
        start = index if index >= 0 else index + x.shape[dim]
        src = g.op("unsqueeze", src, dim=dim)
        return g.op("slice_scatter", x, src, dim=dim, start=start, step=1)
    return g.op("index_put", x, src, g.full(index, TensorMeta("i64", ())), dims=(dim,))


@converts("diagonal")
def diagonal(
    g: Importer, x: Value, offset: int = 0, dim1: int = 0, dim2: int = 1
) -> Value:
    return g.op("diagonal", x, dims=(dim1, dim2), offset=int(offset))


@converts("diagonal_scatter", for_check=False)
def diagonal_scatter(
    g: Importer, x: Value, src: Value, offset: int = 0, dim1: int = 0, dim2: int = 1
) -> Value:
    dims, offset = (x.wrap(dim1), x.wrap(dim2)), int(offset)
    indices = [g.arange(src.shape[-1], max(start, 0)) for start in (-offset, offset)]
    # The indices' dim takes the place of the first of `dims`.
    place = dims[0] - (dims[1] < dims[0])
    src = g.op("movedim", src, dims=(-1,), destinations=(place,))
    return g.op("index_put", x, src, *indices, dims=dims)


@converts("cat")
def cat(g: Importer, tensors: list[Value], dim: int = 0) -> Value:
    parts = [g.cast(x, g.out.element) for x in tensors if 0 not in x.shape]
    return g.op("cat", *parts, dims=(dim,)) if len(parts) > 1 else parts[0]


@converts("stack")
def stack(g: Importer, tensors: list[Value], dim: int = 0) -> Value:
    return g.op("stack", *tensors, dim=dim)


@converts("repeat")
def repeat(g: Importer, x: Value, repeats: Shape) -> Value:
    x = g.reshape(x, (1,) * (len(repeats) - x.rank) + x.shape)
    dims = tuple([dim for dim, count in enumerate(repeats) if count != 1])
    if not dims:
        return x
    return g.op("repeat", x, dims=dims, counts=[repeats[dim] for dim in dims])


@converts("resize", for_check=False)
def resize(g: Importer, x: Value, size: Shape) -> Value:
    """Elements past the old ones are unspecified."""
    have, want = math.prod(x.shape), math.prod(size)
    flat = g.reshape(x, [have])
    if want > have:
        flat = g.op("pad", flat, 0, dims=(0,), before=[0], after=[want - have])
    return g.reshape(g.narrow(flat, 0, 0, want), size)


@converts("flip")
def flip(g: Importer, x: Value, dims: Shape) -> Value:
    return g.op("flip", x, dims=tuple(dims)) if dims and x.rank else x


@converts("roll")
def roll(g: Importer, x: Value, shifts: Shape, dims: Shape = ()) -> Value:
    return g.op("roll", x, dims=tuple(dims) or None, shifts=[*shifts])


def _triangle(op: str, g: Importer, x: Value, diagonal: int = 0) -> Value:
    return g.op(op, x, diagonal=diagonal)


convert_each("tril triu", _triangle)
