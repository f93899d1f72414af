"""Normalisation, attention and losses."""

from __future__ import annotations

import math
from typing import Any

from .importer import Importer, Shape, Value, converts, widen


def _unify(g: Importer, x: Value, *parameters: Value | None) -> list[Value]:
    """Our ops take a bias only after a weight, and all in one element type."""
    *others, weight, bias = parameters
    if bias and not weight:
        weight = g.full(1, bias.meta)
    operands = [own for own in (x, *others, weight, bias) if own]
    is_mixed = any(own.element != x.element for own in operands)
    return [g.cast(own, widen(x.element)) if is_mixed else own for own in operands]


def _find_moments(g: Importer, x: Value, dims: tuple[int, ...]) -> list[Value]:
    x = g.cast(x, widen(x.element))
    return [g.op("mean", x, dims=dims), g.op("var", x, dims=dims, correction=0.0)]


def _save(g: Importer, moments: list[Value], eps: float) -> list[Value]:
    """What a norm's backward op reads: the mean, and 1 over the deviation."""
    mean, variance = moments
    saved = mean, g.op("rsqrt", g.op("add", variance, eps))
    return [
        g.full(0, out) if 0 in out.shape else g.reshape(own, out.shape)
        for own, out in zip(saved, g.outs[1:], strict=False)
    ]


@converts("native_layer_norm")
def layer_norm(
    g: Importer,
    x: Value,
    normalized_shape: Shape,
    weight: Value | None,
    bias: Value | None,
    eps: float,
) -> list[Value]:
    dims = tuple(range(x.rank - len(normalized_shape), x.rank))
    y = g.op("layer_norm", *_unify(g, x, weight, bias), dims=dims, eps=float(eps))
    return [y, *_save(g, _find_moments(g, x, dims), eps)] if g.needed > 1 else [y]


@converts("_fused_rms_norm")
def rms_norm(
    g: Importer,
    x: Value,
    normalized_shape: Shape,
    weight: Value | None,
    eps: float | None,
) -> list[Value]:
    dims, wide = tuple(range(x.rank - len(normalized_shape), x.rank)), widen(x.element)
    eps = 2.0 ** (-52 if wide == "f64" else -23) if eps is None else float(eps)
    y = g.op("rms_norm", *_unify(g, x, weight, None), dims=dims, eps=eps)
    if g.needed == 1:
        return [y]
    power = g.op("mean", g.op("square", g.cast(x, wide)), dims=dims, keepdim=True)
    return [y, g.op("rsqrt", g.op("add", power, eps))]


@converts("native_group_norm")
def group_norm(
    g: Importer,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    group: int,
    eps: float,
    **sizes: int,
) -> list[Value]:
    operands, dims = _unify(g, x, weight, bias), tuple(range(2, x.rank))
    y = g.op(
        "group_norm", *operands, channel=(1,), dims=dims, groups=group, eps=float(eps)
    )
    if g.needed == 1:
        return [y]
    groups = g.reshape(x, (x.shape[0], group, x.shape[1] // group, *x.shape[2:]))
    return [y, *_save(g, _find_moments(g, groups, tuple(range(2, groups.rank))), eps)]


@converts("_native_batch_norm_legit _native_batch_norm_legit_no_training")
@converts("_native_batch_norm_legit_functional native_batch_norm")
def batch_norm(
    g: Importer,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    momentum: float,
    eps: float,
    running_mean: Value | None = None,
    running_var: Value | None = None,
    training: bool = False,
) -> list[Value]:
    """The functional form also gives the new running statistics."""
    running = [own for own in (running_mean, running_var) if own]
    if training and running and len(g.outs) < 5:
        g.leave_out("updating running statistics")
    dims = (0, *range(2, x.rank))
    moments = _find_moments(g, x, dims) if training else running
    operands = _unify(g, x, *moments, weight, bias)
    y = g.op("batch_norm", *operands, channel=(1,), eps=float(eps))
    if g.needed == 1:
        return [y]
    if training and running:
        count = math.prod([x.shape[dim] for dim in dims])
        unbiased = g.op("div", g.op("mul", moments[1], count), count - 1)
        running = [
            g.op("lerp", g.cast(old, new.element), new, momentum)
            for old, new in zip(running, (moments[0], unbiased), strict=True)
        ]
    return [y, *_save(g, moments, eps), *running]


def attend(
    g: Importer,
    query: Value,
    key: Value,
    value: Value,
    attn_mask: Value | None,
    is_causal: bool,
    scale: float | None,
) -> Value:
    """Several heads of queries may share each head of the keys."""
    heads, shared = query.shape[-3], key.shape[-3]
    operands, shape = (
        [query, key, value, attn_mask],
        (*query.shape[:-1], value.shape[-1]),
    )
    if is_grouped := shared not in (1, heads) and shared < heads:
        parts = {heads: (shared, heads // shared), shared: (shared, 1), 1: (1, 1)}
        operands = [
            g.reshape(x, (*x.shape[:-3], *parts[x.shape[-3]], *x.shape[-2:]))
            if x and x.rank > 2
            else x
            for x in operands
        ]
    scale = scale if scale is None else float(scale)
    result = g.op("attention", *operands, scale=scale, causal=is_causal)
    return g.reshape(result, shape) if is_grouped else result


@converts("_scaled_dot_product_cudnn_attention _scaled_dot_product_efficient_attention")
@converts("_scaled_dot_product_flash_attention_for_cpu")
def attention(
    g: Importer,
    query: Value,
    key: Value,
    value: Value,
    attn_mask: Value | None = None,
    attn_bias: Value | None = None,
    dropout_p: float = 0,
    is_causal: bool = False,
    scale: float | None = None,
    compute_log_sumexp: bool = False,
    return_debug_mask: bool = False,
) -> Value:
    if dropout_p:
        g.leave_out("dropout in attention")
    if not g.is_exact:  # A repeat keeps the name of the keys' heads.
        key, value = [
            g.op(
                "repeat_interleave",
                x,
                dims=(-3,),
                counts=[query.shape[-3] // x.shape[-3]],
            )
            if 1 < x.shape[-3] < query.shape[-3]
            else x
            for x in (key, value)
        ]
    return attend(g, query, key, value, attn_mask or attn_bias, is_causal, scale)


@converts("_scaled_dot_product_flash_attention")
def flash_attention(g: Importer, query: Value, key: Value, **rest: Any) -> Value:
    if rest.get("is_causal") and query.shape[-2] != key.shape[-2]:
        g.leave_out("a causal mask that ends at the last key")
    return attention(g, query, key, **rest)


@converts("mse_loss")
def mse_loss(g: Importer, x: Value, target: Value, reduction: int = 1) -> Value:
    """It is reduced apart, so that the dims that broadcasting made are seen."""
    losses = g.op("mse_loss", x, target)
    return g.op("mean" if reduction == 1 else "sum", losses) if reduction else losses


@converts("nll_loss2d_forward nll_loss_forward")
def nll_loss(
    g: Importer,
    x: Value,
    target: Value,
    weight: Value | None,
    reduction: int,
    ignore_index: int,
) -> list[Value]:
    if x.rank == 4 and x.shape[2] == 1:  # PyTorch has made an image of a sequence.
        x, target = g.op("squeeze", x, dims=(2,)), g.op("squeeze", target, dims=(1,))
    counts = g.op("ne", target, ignore_index)
    target, dim = g.op("where", counts, target, 0), min(x.rank - 1, 1)
    batch = tuple([other for other in range(x.rank) if other != dim])
    scores = g.op("gather", x, g.cast(target, "i64"), dims=(dim,), batch=batch)
    scale = g.op("lookup", weight, target, dims=(0,)) if weight else 1.0
    losses = g.op("where", counts, g.op("mul", g.op("neg", scores), scale), 0)
    if not reduction:
        # The total is then 0, except for a single example.
        total = (
            g.full(0, g.outs[1]) if x.rank > 1 else g.op("where", counts, scale, 0.0)
        )
        return [g.reshape(losses, g.out.shape), total]
    loss, total = g.op("sum", losses), g.op("sum", g.op("where", counts, scale, 0.0))
    return [g.op("div", loss, total) if reduction == 1 else loss, total]
