"""Attention, which `nn.functional` publishes."""

from __future__ import annotations

import math
from typing import Any

from .._core import dtypes
from .._core.errors import NamedError
from .._core.tensor import Tensor, make_tensor
from .._dispatch.arguments import check_tensors
from .._dispatch.dispatch import apply, cast, infer, widen
from .._ir.graph import Op, op
from .pointwise import _where
from .random import _dropout

_NAME = "scaled_dot_product_attention"
_HEADS = -3


def _attend(attention: Op, operands: list[Tensor], dropout_p: float) -> Tensor:
    if dropout_p == 0:
        return apply(attention, operands)
    # The op never shows its weights, so this writes it out. That is by position,
    # since the weights may have one name twice.
    (output,) = infer(attention, operands)
    query, key, value, *masks = [widen(x.rename(None)) for x in operands]
    clauses: dict[str, Any] = dict(attention.attributes)
    default = 1.0 if query._type.shape[-1] == 0 else query.size(-1) ** -0.5
    scores = query.matmul(key.mT) * clauses.get("scale", default)
    if "causal" in clauses:
        masks.append(scores.new_ones(scores.shape[-2:], dtype=dtypes.bool).tril())
    for mask in masks:
        is_bool = mask.dtype is dtypes.bool
        scores = _where(mask, scores, -math.inf) if is_bool else scores + mask
    is_blind = scores.eq(-math.inf).all(-1, keepdim=True)
    weights = scores.masked_fill(is_blind, 0).softmax(-1).masked_fill(is_blind, 0)
    mixed = cast(_dropout(weights, dropout_p, True).matmul(value), output.type.dtype)
    return mixed.rename(*output.type.names)


def _without_heads(input: Tensor) -> Tensor:
    """For inference alone: `input` with one unnamed head, which any query's match."""
    shape, names = list(input._type.shape), list(input.names)
    shape[_HEADS], names[_HEADS] = 1, None
    type = input._type._replace(shape=tuple(shape), names=tuple(names))
    return make_tensor(type, input._data, input._origins)


def _attend_in_groups(
    attention: Op, operands: list[Tensor], dropout_p: float
) -> Tensor:
    """Splits the query's heads into groups, over which the op broadcasts the keys."""
    query, key, value, *masks = operands
    if min(query.dim(), key.dim(), value.dim()) < 3:
        raise NamedError(
            f"{_NAME}() with enable_gqa needs heads before the last two dims, but the "
            f"names are {query.names}, {key.names} and {value.names}"
        )
    (output,) = infer(attention, [query, *map(_without_heads, (key, value)), *masks])
    heads, groups = query._type.shape[_HEADS], key._type.shape[_HEADS]
    if groups == 0 or (heads and groups and heads % groups):
        raise NamedError(
            f"{_NAME}() needs the key's {groups} heads to divide the query's {heads}"
        )
    group = (key.names[_HEADS], key.size(_HEADS))
    query = query.unflatten(_HEADS, [group, -1])
    grouped = [query, key.unsqueeze(_HEADS), value.unsqueeze(_HEADS)]
    for mask in masks:
        if mask.dim() >= 3:
            is_shared = mask._type.shape[_HEADS] == 1
            mask = mask.unflatten(_HEADS, [1, 1] if is_shared else [group, -1])
        grouped.append(mask)
    mixed = _attend(attention, grouped, dropout_p)
    return mixed.flatten(_HEADS - 1, _HEADS, output.type.names[_HEADS])


def scaled_dot_product_attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor | None = None,
    dropout_p: float = 0.0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Tensor:
    """`softmax(scale * query @ key.mT + attn_mask) @ value`, over the last two dims.

    A bool mask is true where a query may see a key. A query that sees none gives 0.
    `dropout_p` applies to the softmax. With `enable_gqa`, the dim before those two has
    the heads. The key and the value may have fewer, under any name, and each serves a
    group of adjacent heads of the query.
    """
    mask = [] if attn_mask is None else [attn_mask]
    operands = check_tensors(_NAME, query, key, value, *mask)
    if not 0 <= dropout_p <= 1:
        raise NamedError(f"{_NAME}() needs a dropout_p from 0 to 1, not {dropout_p}")
    attention = op(
        "attention",
        scale=None if scale is None else float(scale),
        causal=bool(is_causal),
    )
    return (_attend_in_groups if enable_gqa else _attend)(
        attention, operands, dropout_p
    )
