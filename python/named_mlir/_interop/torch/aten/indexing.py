"""Ops that read or write through indices or a mask."""

from __future__ import annotations

import math
from typing import Any

from .importer import (
    Importer,
    Int,
    Shape,
    TensorMeta,
    Value,
    convert_each,
    converts,
)


@converts("embedding")
def embedding(
    g: Importer,
    weight: Value,
    indices: Value,
    padding_idx: int = -1,
    scale_grad_by_freq: bool = False,
) -> Value:
    return g.op(
        "lookup",
        weight,
        g.cast(indices, "i64"),
        dims=(0,),
        padding_idx=None if padding_idx < 0 else padding_idx,
        scale_grad_by_freq=scale_grad_by_freq,
    )


@converts("index_select")
def index_select(g: Importer, x: Value, dim: int, index: Value) -> Value:
    return g.op("index_select", x, g.cast(index, "i64"), dims=(dim,))


@converts("index_fill")
def index_fill(g: Importer, x: Value, dim: int, index: Value, value: Any) -> Value:
    value = g.reshape(value, ()) if isinstance(value, Value) else value
    return g.op("index_fill", x, index, value, dims=(dim,))


@converts("index_add")
def index_add(
    g: Importer, x: Value, dim: int, index: Value, source: Value, alpha: float = 1
) -> Value:
    source = source if alpha == 1 else g.op("mul", source, alpha)
    return g.op("index_add", x, g.cast(index, "i64"), source, dims=(dim,))


@converts("index_copy")
def index_copy(g: Importer, x: Value, dim: int, index: Value, source: Value) -> Value:
    if not index.rank and source.rank:
        index = g.reshape(index, [1])
    return g.op("index_put", x, source, index, dims=(dim,))


def _crop(g: Importer, x: Value, shape: Shape, but: int | None = None) -> Value:
    """An index may be smaller than what it reads or writes."""
    for dim, size in enumerate(shape):
        x = x if dim == but else g.narrow(x, dim, 0, size)
    return x


@converts("gather")
def gather(g: Importer, x: Value, dim: int, index: Value) -> Value:
    index = index if index.rank else g.reshape(index, [1])
    x = _crop(g, x, index.shape, x.wrap(dim))
    return g.reshape(g.op("gather", x, g.cast(index, "i64"), dims=(dim,)), g.out.shape)


def _scatter(
    op: str,
    g: Importer,
    x: Value,
    dim: int,
    index: Value,
    src: Value | None = None,
    value: float = 0,
    reduce: str | None = None,
    include_self: bool = True,
) -> Value:
    if 0 in index.shape:
        return x
    clauses: dict[str, Any] = {"dims": (dim,)}
    if reduce in ("add", "sum") and include_self:
        op = "scatter_add"
    elif reduce:
        op, reduce = "scatter_reduce", reduce.replace("multiply", "prod")
        clauses |= {"reduce": reduce, "exclude_self": not include_self}
    source = src or g.full(value, TensorMeta(x.element, index.shape))
    index, source = [
        own if own.rank else g.reshape(own, [1]) for own in (index, source)
    ]
    source = _crop(g, source, index.shape)
    parts = [x]
    for other, size in enumerate(index.shape):
        parts.append(_crop(g, parts[-1], [*parts[-1].shape[:other], size], x.wrap(dim)))
    result, inner = (
        g.op(op, parts[-1], g.cast(index, "i64"), source, **clauses),
        parts.pop(),
    )
    for other, whole in reversed(list(enumerate(parts))):
        if whole is not inner:
            result = g.op("slice_scatter", whole, result, dim=other)
        inner = whole
    return result


convert_each("scatter scatter_add scatter_reduce", _scatter)


@converts("index_reduce")
def index_reduce(
    g: Importer, x: Value, dim: int, index: Value, source: Value, **how: Any
) -> Value:
    along = [size if own == x.wrap(dim) else 1 for own, size in enumerate(source.shape)]
    index = g.expand(g.reshape(index, along), source.shape)
    return _scatter("", g, x, dim, index, source, **how)


@converts("masked_scatter")
def masked_scatter(g: Importer, x: Value, mask: Value, source: Value) -> Value:
    return g.op("masked_scatter", g.expand(x, g.out.shape), mask, source)


@converts("take", for_check=False)
def take(g: Importer, x: Value, index: Value) -> Value:
    flat = g.reshape(x, [math.prod(x.shape)])
    return g.op("lookup", flat, index, dims=(0,), wrap=True)


@converts("put", for_check=False)
def put(
    g: Importer, x: Value, index: Value, source: Value, accumulate: bool = False
) -> Value:
    flat, source, index = [
        g.reshape(own, [math.prod(own.shape)]) for own in (x, source, index)
    ]
    flat = g.op("index_put", flat, source, index, dims=(0,), accumulate=accumulate)
    return g.reshape(flat, x.shape)


def _find_true(g: Importer, mask: Value, count: Int | None, may_repeat: bool) -> Value:
    """The row-major positions of the true elements, of which there may be a `count`.

    If it `may_repeat`, a single one broadcasts to that count.
    """
    places = g.reshape(g.arange(math.prod(mask.shape)), mask.shape)
    found = g.op("masked_select", places, g.cast(mask, "i1"))
    if count is None:
        return found
    if may_repeat and g.sizes:
        (size,) = found.shape
        index = g.op("minimum", g.arange(count), size - 1)
        fits = g.op("logical_or", g.op("eq", size, count), g.op("eq", size, 1))
        message = "needs a mask with as many true elements as the other indices have"
        found = g.op(
            "lookup", found, g.op("require", index, fits, message=message), dims=(0,)
        )
    return g.conform(found, TensorMeta("i64", (count,)))


@converts("nonzero")
def nonzero(g: Importer, x: Value) -> Value:
    return g.op("nonzero", x)


@converts("masked_select")
def masked_select(g: Importer, x: Value, mask: Value) -> Value:
    return g.op("masked_select", x, mask)


def _is_mask(index: Value) -> bool:
    return index.element in ("i1", "ui8")


class _Indexing:
    """ATen's list of indices, in which a mask covers several dims."""

    def __init__(self, g: Importer, x: Value, indices: list[Value | None]) -> None:
        self.g, self.x = g, x
        self.indices: dict[int, Value] = {}
        #: Each mask, with size 1 for the later dims of `x`.
        self.masks: list[Value] = []
        #: The sizes of `x` with the dims of each mask merged.
        self.shape: list[int] = []
        dim = 0
        for index in indices:
            is_mask = index and _is_mask(index)
            count = index.rank if index and is_mask else 1
            if index:
                self.indices[len(self.shape)] = index
            self.shape.append(math.prod(x.shape[dim : dim + count]))
            dim += count
            if index and is_mask:
                mask = g.reshape(index, index.shape + (1,) * (x.rank - dim))
                self.masks.append(g.cast(mask, "i1"))
        self.shape += x.shape[dim:]
        self.dims = tuple(self.indices)
        self.is_adjacent = self.dims[-1] - self.dims[0] < len(self.dims)

    def find_last(self, rank: int) -> int:
        """The last dim of the indices, in what they look up, which has `rank`."""
        others = len(self.shape) - len(self.dims)
        return rank - 1 - others + self.dims[0] * self.is_adjacent

    def get_operands(self, count: Int | None) -> list[Value]:
        """`x` and the indices, where a mask has `count` true elements."""
        g, x = self.g, self.x
        for mask in self.masks:
            # This says which dims of `x` the mask has.
            g.op("expand_as", mask, x)
        return [g.reshape(x, self.shape)] + [
            _find_true(g, index, count, len(self.dims) > 1)
            if _is_mask(index)
            else g.cast(index, "i64")
            for index in self.indices.values()
        ]

    def get_order(self, rank: int) -> list[int]:
        """For each of PyTorch's dims ours. It puts indices that lie apart first."""
        first = 0 if self.is_adjacent else self.dims[0]
        end = first + rank - (len(self.shape) - len(self.dims))
        return [*range(first, end), *range(first), *range(end, rank)]


@converts("_unsafe_index index")
def index(g: Importer, x: Value, indices: list[Value | None]) -> Value:
    indexing, shape = _Indexing(g, x, indices), g.out.shape
    count = shape[indexing.find_last(len(shape))] if indexing.masks else 0
    result = g.op("index", *indexing.get_operands(count), dims=indexing.dims)
    return g.permute(result, indexing.get_order(len(shape)))


@converts("_index_put_impl _unsafe_index_put index_put")
def index_put(
    g: Importer,
    x: Value,
    indices: list[Value | None],
    values: Value,
    accumulate: bool = False,
    unsafe: bool = False,
) -> Value:
    indexing = _Indexing(g, x, indices)
    ranks = [1 if _is_mask(i) else i.rank for i in indexing.indices.values()]
    rank = len(indexing.shape) - len(ranks) + max(ranks)
    values = g.reshape(values, ((1,) * rank + values.shape)[values.rank :])
    last = indexing.find_last(rank)
    count = values.shape[last] if indexing.masks else 0
    if count == 1 and len(ranks) > 1:
        lists = [i for i in indexing.indices.values() if i.rank and not _is_mask(i)]
        count = next((i.shape[-1] for i in lists if i.shape[-1] != 1), None)
    elif count == 1:  # One value for all of a mask, whose count we do not know.
        ones = (1,) * (x.rank - rank)
        values = g.reshape(values, values.shape[:last] + ones + values.shape[last:])
        values = g.op("add", x, values) if accumulate else values
        return g.op("where", indexing.masks[0], values, x)
    order = indexing.get_order(rank)
    values = g.permute(values, [order.index(dim) for dim in range(rank)])
    flat, *operands = indexing.get_operands(count)
    written = g.op(
        "index_put", flat, values, *operands, dims=indexing.dims, accumulate=accumulate
    )
    return g.reshape(written, x.shape) if indexing.masks else written
