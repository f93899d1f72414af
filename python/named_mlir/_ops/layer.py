"""Normalisation, attention and losses, which `nn.functional` publishes."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any

from .._core.dtypes import bfloat16, float16, float32
from .._core.errors import NamedError
from .._core.tensor import Tensor
from .._dispatch.arguments import (
    Dim,
    Dims,
    Size,
    check_tensors,
    to_dim,
    to_dims,
)
from .._dispatch.dispatch import apply, cast
from .._dispatch.spellings import FUNCTIONS
from .._ir.graph import Integers, Op, op
from .._ir.numbers import TracedNumber


def _normalize(
    norm: Op,
    input: Tensor,
    statistics: Sequence[Tensor],
    weight: Tensor | None,
    bias: Tensor | None,
) -> Tensor:
    affine = [x for x in (weight, bias) if x is not None]
    _, *others = check_tensors(norm.name, input, *statistics, *affine)
    if weight is None and bias is not None:
        others.insert(-1, FUNCTIONS["ones_like"](bias))
    # As in PyTorch, float32 parameters may go with 16-bit inputs.
    if input.dtype in (float16, bfloat16) and {x.dtype for x in others} == {float32}:
        return cast(apply(norm, [cast(input, float32), *others]), input.dtype)
    return apply(norm, [input, *others])


def layer_norm(
    input: Tensor,
    normalized_shape: str | Sequence[str] | Sequence[Size],
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
) -> Tensor:
    """Normalises over the last dims, given by their sizes, or over any, by name.

    `weight` and `bias` match those dims in the order listed.
    """
    is_list = isinstance(normalized_shape, tuple | list)
    entries: Any = normalized_shape if is_list else [normalized_shape]
    dims, sizes = None, None
    if all(isinstance(entry, str) for entry in entries):
        dims = to_dims(entries) or ()
    elif any(isinstance(x, str) or (isinstance(x, int) and x < 0) for x in entries):
        raise NamedError(
            f"layer_norm() takes either names or sizes, not {normalized_shape!r}"
        )
    else:
        dims = tuple(range(-len(entries), 0))
        sizes = Integers(
            -1 if isinstance(x, TracedNumber) else operator.index(x) for x in entries
        )
        if -1 in sizes and weight is not None:
            # Sizes that only a call knows are checked as those of the weight.
            weight = weight.expand(*entries)
        elif -1 in sizes:
            weight = FUNCTIONS["ones"](
                entries, dtype=(input if bias is None else bias).dtype
            )
    norm = op("layer_norm", dims=dims, sizes=sizes, eps=float(eps))
    return _normalize(norm, input, [], weight, bias)


def batch_norm(
    input: Tensor,
    running_mean: Tensor,
    running_var: Tensor,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: float = 0.1,
    eps: float = 1e-5,
    *,
    channel: Dim = 1,
) -> Tensor:
    """Normalises each `channel` by the given statistics, as in inference."""
    if training:
        raise NamedError("batch_norm() is for inference; training must be False")
    norm = op("batch_norm", channel=(to_dim(channel),), eps=float(eps))
    return _normalize(norm, input, [running_mean, running_var], weight, bias)


def group_norm(
    input: Tensor,
    num_groups: int,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    eps: float = 1e-5,
    *,
    channel: Dim = 1,
    dims: Dims | None = None,
) -> Tensor:
    """Normalises over each group of `channel` together with `dims`.

    Those are by default all others but the first, which is the batch.
    """
    check_tensors("group_norm", input)
    if dims is None:
        names, rank = input.names, input.dim()
        if rank > 1 and channel in (names[0], 0, -rank):
            raise NamedError(
                "group_norm() needs dims= when the channel comes first, since it "
                f"cannot tell which of {names} is the batch"
            )
        dims = [d for d in range(1, rank) if channel not in (names[d], d, d - rank)]
    norm = op(
        "group_norm",
        channel=(to_dim(channel),),
        dims=to_dims(dims) or (),
        groups=operator.index(num_groups),
        eps=float(eps),
    )
    return _normalize(norm, input, [], weight, bias)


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
    """
    name = "scaled_dot_product_attention"
    if dropout_p != 0:
        raise NamedError(f"{name}() is for inference; dropout_p must be 0")
    if enable_gqa:
        raise NamedError(
            f"{name}() has no enable_gqa; unflatten the query's heads into groups, and "
            "give the key and the value a dim of size 1 for the heads in a group"
        )
    mask = [] if attn_mask is None else [attn_mask]
    attention = op(
        "attention",
        scale=None if scale is None else float(scale),
        causal=bool(is_causal),
    )
    return apply(attention, check_tensors(name, query, key, value, *mask))


def _to_reduction(
    size_average: bool | None, reduce: bool | None, reduction: str
) -> dict[str, bool]:
    if size_average is not None or reduce is not None:
        reduction = "sum" if size_average is False else "mean"
        reduction = "none" if reduce is False else reduction
    if reduction not in ("none", "mean", "sum"):
        raise NamedError(
            f"reduction must be 'none', 'mean' or 'sum', not {reduction!r}"
        )
    return {"mean": reduction == "mean", "sum": reduction == "sum"}


def mse_loss(
    input: Tensor,
    target: Tensor,
    size_average: bool | None = None,
    reduce: bool | None = None,
    reduction: str = "mean",
    weight: Tensor | None = None,
) -> Tensor:
    """The squared differences, or their mean or sum. Each may have a `weight`."""
    operands = check_tensors("mse_loss", input, target)
    flags = _to_reduction(size_average, reduce, reduction)
    if weight is None:
        return apply(op("mse_loss", **flags), operands)
    losses = apply(Op("mse_loss"), operands).mul(weight)
    if flags["mean"]:
        return losses.sum().div(weight.expand_as(losses).sum())
    return losses.sum() if flags["sum"] else losses


def cross_entropy(
    input: Tensor,
    target: Tensor,
    weight: Tensor | None = None,
    size_average: bool | None = None,
    ignore_index: int = -100,
    reduce: bool | None = None,
    reduction: str = "mean",
    label_smoothing: float = 0.0,
    *,
    dim: Dim | None = None,
) -> Tensor:
    """The negated `log_softmax` along `dim` at the class indices in `target`.

    `dim` is by default 1, or 0 for a vector. `target` matches the other dims.
    """
    weights = [] if weight is None else [weight]
    operands = check_tensors("cross_entropy", input, target, *weights)
    loss = op(
        "cross_entropy",
        dims=(int(input.dim() > 1) if dim is None else to_dim(dim),),
        ignore=operator.index(ignore_index),
        smoothing=float(label_smoothing),
        **_to_reduction(size_average, reduce, reduction),
    )
    return apply(loss, operands)
