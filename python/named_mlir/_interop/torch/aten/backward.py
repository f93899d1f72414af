"""Ops that only a backward pass has. Most are our gradient of the forward op."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any

from . import contraction, indexing, layer, window
from .importer import (
    Importer,
    Shape,
    UnsupportedError,
    Value,
    convert_each,
    converts,
)


def _pull_back(
    g: Importer,
    gradient: Value,
    function: Callable[..., Value],
    *operands: Value,
    wanted: Sequence[bool] = (True, True, True),
) -> list[Value]:
    """The gradients of the `wanted` operands of `function`."""
    # New values, so that one operand's uses do not count for another.
    own = [g.conform(g.op("detach", x), x.meta) for x in operands]
    result = g.conform(function(*own), gradient.meta)
    inputs = [x.id for x in itertools.compress(own, wanted)]
    made, diagnostics = g.graph.add_gradients([result.id], [gradient.id], inputs)
    if made is None:
        raise UnsupportedError(diagnostics[0][0])
    return [g.wrap(*pair) for pair in made]


def _transpose(g: Importer, gradient: Value, function: Callable[..., Value]) -> Value:
    """The gradient of a linear function, which needs no values of its operand."""
    x = g.full(0, g.out._replace(element=gradient.element))
    return _pull_back(g, gradient, function, x)[0]


@converts("convolution_backward", for_check=False)
def convolution(
    g: Importer,
    grad_output: Value,
    x: Value,
    weight: Value,
    bias_sizes: Shape | None,
    output_mask: list[bool],
    **clauses: Any,
) -> list[Value]:
    def convolve(x: Value, weight: Value) -> Value:
        return window.convolution(g, x, weight, None, **clauses)

    # PyTorch may make results that were not asked for.
    has_bias = bool(g.outs) and len(g.outs[-1].shape) == 1
    wanted = (
        output_mask[:2]
        if sum(output_mask[:2]) == len(g.outs) - has_bias
        else [True] * 2
    )
    made = (
        _pull_back(g, grad_output, convolve, x, weight, wanted=wanted)
        if any(wanted)
        else []
    )
    if has_bias:
        made.append(g.op("sum", grad_output, dims=(0, *range(2, x.rank))))
    return made


@converts("named_mlir::attention_backward", for_check=False)
def attention(
    g: Importer, grad: Value, query: Value, key: Value, value: Value, **rest: Any
) -> list[Value]:
    return _pull_back(
        g, grad, lambda *x: layer.attend(g, *x, **rest), query, key, value
    )


def _max_pool(
    count: str, g: Importer, grad_output: Value, x: Value, indices: Value, **_: Any
) -> Value:
    gradient, places, zeros = [
        g.reshape(own, (*own.shape[: -int(count)], math.prod(own.shape[-int(count) :])))
        for own in (grad_output, indices, g.full(0, x.meta))
    ]
    return g.reshape(g.op("scatter_add", zeros, places, gradient, dims=(-1,)), x.shape)


def _avg_pool(
    count: str, g: Importer, grad_output: Value, x: Value, **clauses: Any
) -> Value:
    return _transpose(g, grad_output, lambda x: window.avg_pool(count, g, x, **clauses))


def _adaptive_avg_pool(count: str, g: Importer, grad_output: Value, x: Value) -> Value:
    sizes = grad_output.shape[-int(count) :]
    return _transpose(g, grad_output, lambda x: window.adaptive_avg_pool(g, x, sizes))


def _pad_edges(
    mode: str, g: Importer, grad_output: Value, x: Value, padding: Shape
) -> Value:
    return _transpose(
        g, grad_output, lambda x: window.pad_edges(mode, g, x, pad=padding)
    )


def _resample(
    mode: str, g: Importer, grad_output: Value, input_size: Shape, **clauses: Any
) -> Value:
    return _transpose(g, grad_output, lambda x: window.resample(mode, g, x, **clauses))


for _names, _function in (
    ("adaptive_max_pool2d=2 adaptive_max_pool3d=3", _max_pool),
    ("max_pool2d_with_indices=2 max_pool3d_with_indices=3", _max_pool),
    ("avg_pool2d=2 avg_pool3d=3", _avg_pool),
    ("_adaptive_avg_pool2d=2 _adaptive_avg_pool3d=3", _adaptive_avg_pool),
    (window.EDGE_PADDINGS, _pad_edges),
    (window.RESAMPLINGS, _resample),
):
    convert_each(_names.replace("=", "_backward="), _function, for_check=False)


@converts("grid_sampler_2d_backward grid_sampler_3d_backward", for_check=False)
def grid_sample(
    g: Importer,
    grad_output: Value,
    x: Value,
    grid: Value,
    output_mask: list[bool],
    **clauses: Any,
) -> list[Value]:
    def sample(x: Value, grid: Value) -> Value:
        return window.grid_sample(g, x, grid, **clauses)

    return _pull_back(g, grad_output, sample, x, grid, wanted=(len(g.outs) > 1, True))


@converts("_cdist_backward", for_check=False)
def cdist(
    g: Importer, grad: Value, x1: Value, x2: Value, p: float, cdist: Value
) -> Value:
    def measure(x: Value) -> Value:
        return contraction.cdist(g, x, x2, p, compute_mode=2)

    return _pull_back(g, grad, measure, g.expand(x1, g.out.shape))[0]


@converts("_weight_norm_interface_backward", for_check=False)
def weight_norm(
    g: Importer,
    grad_w: Value,
    saved_v: Value,
    saved_g: Value,
    saved_norms: Value,
    dim: int,
) -> list[Value]:
    def scale(v: Value, length: Value) -> Value:
        others = tuple([own for own in range(v.rank) if own != v.wrap(dim)])
        norm = g.op("norm", v, dims=others, keepdim=True)
        return g.op("mul", v, g.op("div", length, norm))

    return _pull_back(g, grad_w, scale, saved_v, saved_g)


@converts("_pdist_backward", for_check=False)
def pdist(g: Importer, grad: Value, x: Value, p: float, pdist: Value) -> Value:
    return _pull_back(g, grad, lambda x: contraction.pdist(g, x, p), x)[0]


@converts("masked_scatter_backward", for_check=False)
def masked_scatter(g: Importer, grad_output: Value, mask: Value, sizes: Shape) -> Value:
    def scatter(source: Value) -> Value:
        return g.op("masked_scatter", grad_output, mask, source)

    return _transpose(g, grad_output, scatter)


@converts("embedding_dense_backward", for_check=False)
def embedding(
    g: Importer, grad_output: Value, num_weights: int, **clauses: Any
) -> Value:
    return _transpose(g, grad_output, lambda x: indexing.embedding(g, x, **clauses))
