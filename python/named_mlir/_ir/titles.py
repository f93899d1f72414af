"""What error messages call an op and its operands. C++ words the rest."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

#: The ops that the user knows under another name.
_OPS = {
    "assign": "an in-place write",
    "attention": "scaled_dot_product_attention()",
    "cast": "to()",
    "index": "indexing",
    "pad_edges": "pad()",
    "randint": "random_()",
    "resample": "interpolate()",
    "slice": "slicing",
    "trunc_divide": "div()",
}
_FILLS = ("cauchy", "exponential", "geometric", "log_normal", "normal", "uniform")

#: The nouns for operands, by the ops that have them.
_OPERANDS = {
    "addcdiv addcmul": "input, first tensor, second tensor, value",
    "addmm": "input that is added, left operand, right operand",
    "align_as": "input, other tensor",
    "assign": "target, result",
    "attention": "query, key, value, mask",
    "batch_norm": "input, running mean, running variance, weight, bias",
    "conv conv_transpose group_norm layer_norm rms_norm": "input, weight, bias",
    "cross_entropy mse_loss": "input, target, weight",
    "embedding": "weight, input",
    "embedding_bag": "weight, input, offsets, per-sample weights",
    "expand_as": "tensor that is expanded, target",
    "gather index_add index_select": "input, index, source",
    "grid_sample": "input, grid",
    "index_fill": "input, index, value",
    "lerp": "input, end, weight",
    "lookup": "indexed tensor, index",
    "masked_fill masked_select": "input, mask, value",
    "masked_scatter": "input, mask, source",
    "pad": "input, value",
    "scatter scatter_add scatter_reduce": "input, index, source",
    "slice_scatter": "input, source",
    "where": "condition, value if true, value if false",
}
_NOUNS = {op: nouns for ops, nouns in _OPERANDS.items() for op in ops.split()}


def _resolve(op: str, attributes: Mapping[str, Any]) -> str:
    """Indexing wraps negative indices; without that, a lookup is an embedding."""
    return "embedding" if op == "lookup" and "wrap" not in attributes else op


def get_title(op: str, attributes: Mapping[str, Any]) -> str:
    """The subject of a message about the dialect's `op`."""
    op = _resolve(op, attributes)
    if op in ("conv", "conv_transpose") or op.endswith("_pool"):
        return f"{op}{len(attributes.get('over') or attributes['dims'])}d()"
    if op == "lookup":
        return "indexing"
    return _OPS.get(op) or f"{op}{'_' * (op in _FILLS)}()"


def get_operand_titles(
    op: str, attributes: Mapping[str, Any], count: int
) -> tuple[str, ...]:
    if nouns := _NOUNS.get(_resolve(op, attributes)):
        return tuple([f"the {noun}" for noun in nouns.split(", ")])
    if op in ("index", "index_put"):
        first = (
            ("the indexed tensor",) if op == "index" else ("the input", "the values")
        )
        return (*first, *[f"indices[{index}]" for index in range(count - len(first))])
    if op in ("cat", "stack"):
        return tuple([f"tensors[{index}]" for index in range(count)])
    if count == 2 and "seed" not in attributes:
        return "the left operand", "the right operand"
    return ("the input",) if count and op not in ("align_tensors", "einsum") else ()
