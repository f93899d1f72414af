"""Normalisation, attention and losses."""

from __future__ import annotations

from .importer import Importer, Shape, TensorMeta, Value, converts


def _get_affine(g: Importer, x: Value, *parameters: Value | None) -> list[Value]:
    """Our ops take a bias only after a weight, and all in one element type."""
    *others, weight, bias = parameters
    if bias and not weight:
        weight = g.full(1, TensorMeta(x.element, bias.shape))
    return [g.cast(own, x.element) for own in (*others, weight, bias) if own]


@converts("native_layer_norm")
def layer_norm(
    g: Importer,
    x: Value,
    normalized_shape: Shape,
    weight: Value | None,
    bias: Value | None,
    eps: float,
) -> Value:
    dims = tuple(range(x.rank - len(normalized_shape), x.rank))
    return g.op("layer_norm", x, *_get_affine(g, x, weight, bias), dims=dims, eps=eps)


@converts("native_group_norm")
def group_norm(
    g: Importer,
    x: Value,
    weight: Value | None,
    bias: Value | None,
    group: int,
    eps: float,
    **sizes: int,
) -> Value:
    affine, dims = _get_affine(g, x, weight, bias), tuple(range(2, x.rank))
    return g.op(
        "group_norm", x, *affine, channel=(1,), dims=dims, groups=group, eps=eps
    )


@converts("_native_batch_norm_legit _native_batch_norm_legit_no_training")
@converts("native_batch_norm")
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
) -> Value:
    mean, variance = running_mean, running_var
    if training and running_mean:
        g.leave_out("updating running statistics")
    if training:
        dims = (0, *range(2, x.rank))
        mean = g.op("mean", x, dims=dims)
        variance = g.op("var", x, dims=dims, correction=0.0)
    parameters = _get_affine(g, x, mean, variance, weight, bias)
    return g.op("batch_norm", x, *parameters, channel=(1,), eps=eps)


@converts("_scaled_dot_product_cudnn_attention _scaled_dot_product_efficient_attention")
@converts("_scaled_dot_product_flash_attention")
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
    key, value = [
        g.op(
            "repeat_interleave", x, dims=(-3,), counts=[query.shape[-3] // x.shape[-3]]
        )
        if 1 < x.shape[-3] < query.shape[-3]
        else x
        for x in (key, value)
    ]
    mask = attn_mask or attn_bias
    return g.op("attention", query, key, value, mask, scale=scale, causal=is_causal)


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
    scores = g.op("gather", x, target, dims=(dim,), batch=batch)
    scale = g.op("lookup", weight, target, dims=(0,)) if weight else 1.0
    losses = g.op("where", counts, g.op("mul", g.op("neg", scores), scale), 0)
    if not reduction:
        return [g.reshape(losses, g.out.shape)]
    loss, total = g.op("sum", losses), g.op("sum", g.op("where", counts, scale, 0.0))
    return [g.op("div", loss, total) if reduction == 1 else loss, total]
