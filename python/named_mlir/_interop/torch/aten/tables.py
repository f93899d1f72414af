"""Ops that count, search or pool the rows of a table."""

from __future__ import annotations

import math
from typing import Any

from .importer import Importer, Int, TensorMeta, UnsupportedError, Value, converts

_SUM, _MEAN, _MAX = range(3)


def _add_at(g: Importer, size: Int, index: Value, source: Value) -> Value:
    zeros = g.full(0, TensorMeta(source.element, (size, *source.shape[1:])))
    return g.op("index_add", zeros, index, source, dims=(0,))


def _count(g: Importer, size: Int, index: Value, counts: Value | None = None) -> Value:
    """How often `index` holds each position, where `counts` is true."""
    ones = g.cast(counts, "i64") if counts else g.full(1, index.meta)
    return _add_at(g, size, index, ones)


def _find_segments(g: Importer, starts: Value, size: Int) -> Value:
    """For each of `size` positions, how many of `starts` lie at or before it."""
    marks = g.narrow(_count(g, size + 1, g.cast(starts, "i64")), 0, 0, size)
    return g.op("cumsum", marks, dims=(0,))


@converts("histc", for_check=False)
def histogram(
    g: Importer, x: Value, bins: int = 100, min: float = 0, max: float = 0
) -> Value:
    x = g.reshape(x, [-1])
    x = x if x.element == "f32" else g.cast(x, "f64")
    low: Any = min
    high: Any = max
    if min == max:  # The range is that of the elements.
        low, high = g.op("min", x), g.op("max", x)
        is_finite = g.op("isfinite", g.op("sub", high, low))
        low = g.op("require", low, is_finite, message="needs a finite range for histc")
        margin = g.cast(g.op("eq", low, high), x.element)
        low, high = g.op("sub", low, margin), g.op("add", high, margin)
    width = g.op("sub", high, low) if min == max else high - low
    inside = g.op("logical_and", g.op("ge", x, low), g.op("le", x, high))
    place = g.op("div", g.op("mul", g.op("sub", x, low), bins), width)
    index = g.op("minimum", g.cast(g.op("where", inside, place, 0), "i64"), bins - 1)
    return _count(g, bins, index, inside)


@converts("repeat_interleave", for_check=False)
def repeat_interleave(g: Importer, repeats: Value, output_size: Int = None) -> Value:
    """The index of each count, that many times."""
    if not g.sizes:
        raise UnsupportedError("a result of unknown size")
    message = "needs counts of 0 or more for repeat_interleave"
    repeats = g.op("require", repeats, g.op("ge", repeats, 0), message=message)
    ends = g.op("cumsum", g.reshape(repeats, [-1]), dims=(0,))
    total = g.sizes.read(g.op("sum", repeats).id, "i64")
    return _find_segments(g, ends, total)


@converts("searchsorted", for_check=False)
def search(
    g: Importer,
    sorted_sequence: Value,
    x: Any,
    out_int32: bool = False,
    right: bool = False,
    side: str | None = None,
    sorter: Value | None = None,
) -> Value:
    table, size = sorted_sequence, sorted_sequence.shape[-1]
    if sorter:
        table = g.op("gather", table, sorter, dims=(-1,))
    if not isinstance(x, Value) or not x.rank:  # It is promoted as a number is.
        x = g.op("add", g.full(0, TensorMeta(table.element, (1,))), x)
    elif table.rank == 1:
        x = g.reshape(x, [math.prod(x.shape)])
    places = g.op("searchsorted", table, x, dims=(-1,), right=right or side == "right")
    if "f" in table.element and size != 0:
        # PyTorch puts what follows all numbers after the NaNs too.
        after = g.op("gather", table, g.op("minimum", places, size - 1), dims=(-1,))
        places = g.op("where", g.op("isnan", after), size, places)
    return g.reshape(places, g.out.shape)


@converts("bucketize", for_check=False)
def bucketize(g: Importer, x: Any, boundaries: Value, **how: bool) -> Value:
    return search(
        g, boundaries, x, how.get("out_int32", False), how.get("right", False)
    )


class _Bags:
    """The bag of each index. `offsets` has their starts, and maybe the last's end."""

    def __init__(
        self, g: Importer, indices: Value, offsets: Value, count: Int, padding_idx: int
    ) -> None:
        self.indices = g.cast(indices, "i64")
        bags = g.op("sub", _find_segments(g, offsets, indices.shape[0]), 1)
        is_real = g.op("ne", self.indices, padding_idx)
        #: Whether each index is in a bag, and in which.
        self.counts = g.op("logical_and", g.op("lt", bags, count), is_real)
        self.bags = g.op("where", self.counts, bags, 0)
        self.sizes = _count(g, count, self.bags, self.counts)


def _to_column(g: Importer, x: Value) -> Value:
    return g.op("unsqueeze", x, dim=1)


@converts("_embedding_bag _embedding_bag_forward_only", for_check=False)
def embedding_bag(
    g: Importer,
    weight: Value,
    indices: Value,
    offsets: Value,
    scale_grad_by_freq: bool = False,
    mode: int = _SUM,
    per_sample_weights: Value | None = None,
    include_last_offset: bool = False,
    padding_idx: int = -1,
) -> list[Value]:
    """Of the further results, our backward ops read only the rows of the maxima."""
    result = g.op(
        "embedding_bag",
        weight,
        g.cast(indices, "i64"),
        g.cast(offsets, "i64"),
        per_sample_weights,
        mode=("sum", "mean", "max")[mode],
        padding_idx=None if padding_idx < 0 else padding_idx,
        include_last_offset=include_last_offset,
    )
    if g.needed == 1:
        return [result]
    bags, size = (
        _Bags(g, indices, offsets, g.out.shape[0], padding_idx),
        indices.shape[0],
    )
    places = g.op("sub", _find_segments(g, offsets, size), 1)
    sizes = g.op("pad", bags.sizes, 0, dims=(0,), before=[0], after=[1])
    made = [result, places, sizes, sizes]
    if mode == _MAX:
        rows = g.op("lookup", weight, bags.indices, dims=(0,))
        is_best = g.op("eq", rows, g.op("lookup", result, bags.bags, dims=(0,)))
        is_best = g.op("logical_and", is_best, _to_column(g, bags.counts))
        first = g.op(
            "scatter_reduce",
            g.full(size, result.meta._replace(element="i64")),
            g.op("expand_as", _to_column(g, bags.bags), rows),
            g.op("where", is_best, _to_column(g, g.arange(size)), size),
            dims=(0,),
            reduce="amin",
        )
        padded = g.op("pad", bags.indices, 0, dims=(0,), before=[0], after=[1])
        made[3] = g.op("lookup", padded, first, dims=(0,))
    return [
        g.narrow(x, 0, 0, out.shape[0]) for x, out in zip(made, g.outs, strict=True)
    ]


@converts("_embedding_bag_backward", for_check=False)
def embedding_bag_backward(
    g: Importer,
    grad: Value,
    indices: Value,
    offsets: Value,
    maximum_indices: Value,
    num_weights: Int,
    scale_grad_by_freq: bool,
    mode: int,
    per_sample_weights: Value | None,
    padding_idx: int = -1,
    **_: Any,
) -> Value:
    if scale_grad_by_freq:
        raise UnsupportedError("scale_grad_by_freq in an embedding bag")
    bags = _Bags(g, indices, offsets, grad.shape[0], padding_idx)
    sizes = _to_column(g, bags.sizes)
    if mode == _MAX:
        grad = g.op("where", g.op("gt", sizes, 0), grad, 0)
        rows = g.cast(maximum_indices, "i64")
        return g.op("scatter_add", g.full(0, g.out), rows, grad, dims=(0,))
    if mode == _MEAN:
        grad = g.op("div", grad, sizes)
    rows = g.op("lookup", grad, bags.bags, dims=(0,))
    if per_sample_weights:
        rows = g.op("mul", rows, _to_column(g, per_sample_weights))
    rows = g.op("where", _to_column(g, bags.counts), rows, 0)
    return _add_at(g, num_weights, bags.indices, rows)


@converts("_embedding_bag_per_sample_weights_backward", for_check=False)
def sample_weights_backward(
    g: Importer,
    grad: Value,
    weight: Value,
    indices: Value,
    offsets: Value,
    padding_idx: int = -1,
    **_: Any,
) -> Value:
    bags = _Bags(g, indices, offsets, grad.shape[0], padding_idx)
    rows = g.op("lookup", weight, bags.indices, dims=(0,))
    products = g.op("mul", rows, g.op("lookup", grad, bags.bags, dims=(0,)))
    return g.op("where", bags.counts, g.op("sum", products, dims=(1,)), 0)
