"""Normalisation and losses, which `nn.functional` publishes."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

from .._core.dtypes import bfloat16, float16, float32
from .._core.errors import NamedError
from .._core.tensor import Tensor
from .._dispatch.arguments import (
    Dim,
    Dims,
    Number,
    Size,
    check_tensors,
    to_dim,
    to_dims,
)
from .._dispatch.dispatch import apply, cast, infer, widen
from .._dispatch.spellings import FUNCTIONS, write_out
from .._ir.graph import Integers, Op, op
from .._ir.numbers import TracedNumber
from .properties import find_dim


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


def _normalize_over(
    name: str,
    input: Tensor,
    normalized_shape: str | Sequence[str] | Sequence[Size],
    weight: Tensor | None,
    bias: Tensor | None,
    eps: float | None,
) -> Tensor:
    is_list = isinstance(normalized_shape, tuple | list)
    entries: Any = normalized_shape if is_list else [normalized_shape]
    dims, sizes = None, None
    if all(isinstance(entry, str) for entry in entries):
        dims = to_dims(entries) or ()
    elif any(isinstance(x, str) or (isinstance(x, int) and x < 0) for x in entries):
        raise NamedError(
            f"{name}() takes either names or sizes, not {normalized_shape!r}"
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
    norm = op(name, dims=dims, sizes=sizes, eps=None if eps is None else float(eps))
    return _normalize(norm, input, [], weight, bias)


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
    return _normalize_over("layer_norm", input, normalized_shape, weight, bias, eps)


def rms_norm(
    input: Tensor,
    normalized_shape: str | Sequence[str] | Sequence[Size],
    weight: Tensor | None = None,
    eps: float | None = None,
) -> Tensor:
    """Divides by the root mean square over dims that are given as in `layer_norm`.

    `eps` is by default the machine epsilon of float32, or of float64 for that type.
    """
    return _normalize_over("rms_norm", input, normalized_shape, weight, None, eps)


def _move_toward(
    running: Tensor, batch: Tensor, momentum: Number, count: Size
) -> Tensor:
    """The next value of a running statistic, from a batch of `count` elements."""
    old = cast(running, batch.dtype)
    new = old.lerp(batch.detach(), momentum)
    if isinstance(count, TracedNumber):  # Too small a batch cannot be refused here.
        new = new.where(count > 1, old)
    return new.rename(*running.names)


def _train_batch_norm(
    norm: Op,
    input: Tensor,
    running: Sequence[Tensor],
    affine: Sequence[Tensor | None],
    momentum: Number,
    channel: Dim,
) -> Tensor:
    wide, kept = widen(input), find_dim(input, channel, "batch_norm()")
    if running:
        infer(norm, [wide, *map(widen, running)])
    dims = [dim for dim in range(input.dim()) if dim != kept]
    count: Any = math.prod([input.size(dim) for dim in dims])
    if isinstance(count, int) and count == 1:
        raise NamedError(
            "batch_norm() needs more than one value for each channel in training, but "
            f"the sizes are {input.sizes}"
        )
    variance, mean = wide.var(dims, correction=0), wide.mean(dims)
    weight, bias = [widen(x) if isinstance(x, Tensor) else x for x in affine]
    result = _normalize(norm, wide, [mean, variance], weight, bias)
    if running and 0 not in input._type.shape:
        pairs = zip(running, [mean, variance * (count / (count - 1))], strict=True)
        write_out(running, [_move_toward(*pair, momentum, count) for pair in pairs])
    return cast(result, input.dtype)


def batch_norm(
    input: Tensor,
    running_mean: Tensor | None,
    running_var: Tensor | None,
    weight: Tensor | None = None,
    bias: Tensor | None = None,
    training: bool = False,
    momentum: Number = 0.1,
    eps: float = 1e-5,
    *,
    channel: Dim = 1,
) -> Tensor:
    """Normalises each `channel` by the running statistics.

    In `training` it uses those of `input` instead, and moves the running ones toward
    them by `momentum`, in place, unless both are None.
    """
    norm = op("batch_norm", channel=(to_dim(channel),), eps=float(eps))
    is_untracked = training and running_mean is None and running_var is None
    given = [] if is_untracked else [running_mean, running_var]
    _, *running = check_tensors("batch_norm", input, *given)
    if not training:
        return _normalize(norm, input, running, weight, bias)
    return _train_batch_norm(norm, input, running, [weight, bias], momentum, channel)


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
