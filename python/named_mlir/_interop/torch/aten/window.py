"""Pooling, padding, resampling and convolution."""

from __future__ import annotations

import math
from typing import Any

from .importer import Importer, Shape, Value, convert_each, converts, is_static


def _get_last(x: Value, count: int) -> tuple[int, ...]:
    return tuple(range(x.rank - count, x.rank))


def _per_dim(count: int, **lists: Shape) -> dict[str, Any]:
    """ATen takes one entry for all dims, and none for the default."""
    return {
        key: [*map(int, own)] * (count // len(own)) for key, own in lists.items() if own
    }


@converts("convolution")
def convolution(
    g: Importer,
    x: Value,
    weight: Value,
    bias: Value | None,
    transposed: bool,
    output_padding: Shape,
    groups: int,
    **lists: Shape,
) -> Value:
    dims = _get_last(x, weight.rank - 2)
    clauses = {**_per_dim(len(dims), **lists), "groups": int(groups), "channel": (1,)}
    if not transposed:
        return g.op("conv", x, weight, bias, over=dims, **clauses)
    clauses |= _per_dim(len(dims), output_padding=output_padding)
    return g.op("conv_transpose", x, weight, bias, dims=dims, **clauses)


def _max_pool(
    count: str,
    g: Importer,
    x: Value,
    kernel_size: Shape,
    ceil_mode: bool = False,
    **lists: Shape,
) -> list[Value]:
    dims = _get_last(x, int(count))
    clauses = _per_dim(len(dims), window=kernel_size, **lists)
    clauses |= {"with_indices": g.needed > 1 or not g.is_exact}
    return g.ops("max_pool", x, dims=dims, ceil=ceil_mode, **clauses)


def avg_pool(
    count: str,
    g: Importer,
    x: Value,
    kernel_size: Shape,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
    **lists: Shape,
) -> Value:
    dims = _get_last(x, int(count))
    clauses = _per_dim(len(dims), window=kernel_size, **lists)
    clauses |= {"inside": not count_include_pad, "divisor": divisor_override}

    def pool(x: Value, **changes: int) -> Value:
        return g.op("avg_pool", x, dims=dims, ceil=ceil_mode, **clauses | changes)

    if "f" in x.element:
        return pool(x)
    # Floats add the halves of an integer exactly.
    high, low = [
        g.cast(pool(g.cast(g.op(op, x, 2**32), "f64"), divisor=1), "i64")
        for op in ("floor_divide", "remainder")
    ]
    ones = g.full(1, x.meta._replace(element="f64"))
    divisor = g.op("round", g.op("div", pool(ones, divisor=1), pool(ones)))
    total = g.op("add", g.op("mul", high, 2**32), low)
    return g.op("trunc_divide", total, g.cast(divisor, "i64"))


convert_each("max_pool2d_with_indices=2 max_pool3d_with_indices=3", _max_pool)
convert_each("avg_pool2d=2 avg_pool3d=3", avg_pool)


@converts("_adaptive_avg_pool2d _adaptive_avg_pool3d")
def adaptive_avg_pool(g: Importer, x: Value, output_size: Shape) -> Value:
    dims = _get_last(x, len(output_size))
    return g.op("adaptive_avg_pool", x, dims=dims, sizes=[*output_size])


@converts("adaptive_max_pool2d adaptive_max_pool3d")
def adaptive_max_pool(g: Importer, x: Value, output_size: Shape) -> list[Value]:
    """Windows that are shorter than others repeat their last point."""
    dims = _get_last(x, len(output_size))
    sizes = [x.shape[dim] for dim in dims]
    pairs = list(zip(sizes, output_size, strict=True))
    if is_static(*sizes, *output_size) and not any(n % m for n, m in pairs):
        window = [n // m for n, m in pairs]
        return g.ops("max_pool", x, dims=dims, window=window, with_indices=True)
    places = g.reshape(g.arange(math.prod(sizes)), sizes)
    for dim, (n, m) in reversed(list(enumerate(pairs))):
        scaled = g.op("unsqueeze", g.arange(m, 0, n), dim=1)
        first = g.op("floor_divide", scaled, m)
        last = g.op("floor_divide", g.op("add", scaled, n - 1), m)
        index = g.op("minimum", g.op("add", first, g.arange(n // m + 2)), last)
        places = g.op("lookup", places, index, dims=(dim,))
    places = g.permute(places, [*range(0, places.rank, 2), *range(1, places.rank, 2)])
    places = g.reshape(places, [*output_size, math.prod(n // m + 2 for n, m in pairs)])
    flat = g.reshape(x, [*x.shape[: dims[0]], math.prod(sizes)])
    windows = g.op("lookup", flat, places, dims=(-1,))
    best, where = g.ops("max", windows, dims=(-1,), keepdim=True, with_indices=True)
    where = g.op("gather", g.op("expand_as", places, windows), where, dims=(-1,))
    return [g.op("squeeze", own, dims=(-1,)) for own in (best, where)]


def _get_amounts(x: Value, pad: Shape) -> dict[str, Any]:
    dims = _get_last(x, len(pad) // 2)[::-1]
    # An amount that cuts must be static.
    pad = [amount if amount >= 0 else int(amount) for amount in pad]
    return {"dims": dims, "before": [*pad[::2]], "after": [*pad[1::2]]}


@converts("constant_pad_nd")
def constant_pad(g: Importer, x: Value, pad: Shape, value: float = 0) -> Value:
    amounts = [*pad]
    for place, amount in enumerate(pad):
        if not is_static(amount) and amount < 0:
            dim, amounts[place] = x.rank - 1 - place // 2, 0
            x = g.narrow(x, dim, 0 if place % 2 else -amount, x.shape[dim] + amount)
    return g.op("pad", x, value, **_get_amounts(x, amounts)) if pad else x


def pad_edges(mode: str, g: Importer, x: Value, **amounts: Shape) -> Value:
    (pad,) = amounts.values()
    return g.op("pad_edges", x, mode=mode, **_get_amounts(x, pad))


EDGE_PADDINGS = """reflection_pad1d=reflect reflection_pad2d=reflect
reflection_pad3d=reflect replication_pad1d=replicate replication_pad2d=replicate
replication_pad3d=replicate"""
convert_each(f"{EDGE_PADDINGS} _pad_circular=circular", pad_edges)


def resample(
    mode: str,
    g: Importer,
    x: Value,
    output_size: Shape | None,
    align_corners: bool = False,
    scale_factors: list[float] | None = None,
    **scales: float | None,
) -> Value:
    dims = _get_last(x, x.rank - 2)
    factors = tuple(map(float, scale_factors or filter(None, scales.values())))
    made = g.op(
        "resample",
        x if "f" in x.element else g.cast(x, "f64"),
        dims=dims,
        sizes=[*(output_size or g.out.shape[2:])],
        mode=mode.removesuffix(",antialias"),
        antialias=mode.endswith(",antialias"),
        align_corners=align_corners,
        scales=factors if len(factors) == len(dims) else None,
    )
    return made if "f" in x.element else g.op("clamp", g.op("round", made), 0, 255)


#: ATen's ops, each with its mode.
RESAMPLINGS = """upsample_nearest1d=nearest upsample_nearest2d=nearest
upsample_nearest3d=nearest _upsample_nearest_exact1d=nearest-exact
_upsample_nearest_exact2d=nearest-exact _upsample_nearest_exact3d=nearest-exact
upsample_linear1d=linear upsample_bilinear2d=linear upsample_trilinear3d=linear
upsample_bicubic2d=cubic _upsample_bilinear2d_aa=linear,antialias
_upsample_bicubic2d_aa=cubic,antialias"""
convert_each(RESAMPLINGS, resample)


@converts("grid_sampler_2d grid_sampler_3d")
def grid_sample(
    g: Importer,
    x: Value,
    grid: Value,
    interpolation_mode: int,
    padding_mode: int,
    align_corners: bool,
) -> Value:
    return g.op(
        "grid_sample",
        x,
        grid,
        dims=_get_last(x, x.rank - 2),
        channel=(1,),
        mode=("linear", "nearest", "cubic")[interpolation_mode],
        padding=("zeros", "border", "reflect")[padding_mode],
        align_corners=align_corners,
    )


@converts("col2im", for_check=False)
def fold(
    g: Importer, x: Value, output_size: Shape, kernel_size: Shape, **lists: Shape
) -> Value:
    clauses = _per_dim(2, window=kernel_size, **lists)
    return g.op("fold", x, sizes=[*output_size], **clauses)
