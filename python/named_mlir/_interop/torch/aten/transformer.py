"""The fused layers that PyTorch's transformer modules call in inference."""

from __future__ import annotations

from typing import Any

from .importer import Importer, Value, converts

#: The `mask_type` of a mask of [batch, keys].
_PADDING = 1


def _apply_linear(g: Importer, x: Value, weight: Value, bias: Value) -> Value:
    return g.op("addmm", bias, x, g.permute(weight, (1, 0)))


@converts("_native_multi_head_attention", for_check=False)
def attention(
    g: Importer,
    query: Value,
    key: Value,
    value: Value,
    embed_dim: int,
    num_head: int,
    qkv_weight: Value,
    qkv_bias: Value,
    proj_weight: Value,
    proj_bias: Value,
    mask: Value | None = None,
    need_weights: bool = True,
    average_attn_weights: bool = True,
    mask_type: int | None = None,
) -> list[Value]:
    """The mask is not 0 where a key is hidden."""
    heads, depth = [], embed_dim // num_head
    for place, x in enumerate((query, key, value)):
        own = [
            g.narrow(y, 0, place * embed_dim, embed_dim) for y in (qkv_weight, qkv_bias)
        ]
        split = g.reshape(_apply_linear(g, x, *own), (*x.shape[:2], num_head, depth))
        heads.append(g.permute(split, (0, 2, 1, 3)))
    if mask and mask_type == _PADDING:
        mask = g.reshape(mask, (mask.shape[0], 1, 1, mask.shape[1]))
    seen = mask and g.op("logical_not", mask)
    mixed = g.permute(g.op("attention", *heads, seen), (0, 2, 1, 3))
    result = _apply_linear(g, g.reshape(mixed, query.shape), proj_weight, proj_bias)
    if g.needed == 1:
        return [result]
    if 0 in g.outs[1].shape:
        return [result, g.full(0, g.outs[1])]
    scores = g.op("matmul", heads[0], g.permute(heads[1], (0, 1, 3, 2)))
    scores = g.op("mul", scores, depth**-0.5)
    scores = g.op("where", seen, scores, -float("inf")) if seen else scores
    weights = g.op("softmax", scores, dims=(-1,))
    return [
        result,
        g.op("mean", weights, dims=(1,)) if average_attn_weights else weights,
    ]


@converts("_transformer_encoder_layer_fwd", for_check=False)
def encoder_layer(
    g: Importer,
    src: Value,
    embed_dim: int,
    num_heads: int,
    use_gelu: bool,
    norm_first: bool,
    eps: float,
    **rest: Any,
) -> Value:
    def take(name: str, number: int) -> list[Value]:
        return [rest.pop(f"{name}_{part}_{number}") for part in ("weight", "bias")]

    norms, up, down = (take("norm", 1), take("norm", 2)), take("ffn", 1), take("ffn", 2)

    def attend(x: Value) -> Value:
        return attention(g, x, x, x, embed_dim, num_heads, **rest)[0]

    def feed_forward(x: Value) -> Value:
        x = g.op("gelu" if use_gelu else "relu", _apply_linear(g, x, *up))
        return _apply_linear(g, x, *down)

    def normalize(x: Value, affine: list[Value]) -> Value:
        return g.conform(g.op("layer_norm", x, *affine, dims=(-1,), eps=eps), src.meta)

    x = src
    for block, affine in zip((attend, feed_forward), norms, strict=True):
        x = g.op("add", x, block(normalize(x, affine) if norm_first else x))
        x = x if norm_first else normalize(x, affine)
    return x
