"""Embeddings and one-hot vectors, which `nn.functional` publishes."""

from __future__ import annotations

import operator

from .._core.errors import NamedError
from .._core.names import Name, check_name
from .._core.tensor import Tensor
from .._dispatch.arguments import Dim, Size, check_tensors
from .._dispatch.dispatch import apply, apply_sized, view
from .._ir.graph import Op, op
from .creation import _arange
from .pointwise import _where
from .properties import find_dim
from .window import pad


def embedding(
    input: Tensor,
    weight: Tensor,
    padding_idx: int | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    sparse: bool = False,
) -> Tensor:
    """The rows `input` of `weight`, scaled down to `max_norm` if they exceed it.

    `weight` is never changed. The row `padding_idx` gets no gradient, and with
    `scale_grad_by_freq` a row's gradient is divided by the number of its uses.
    """
    check_tensors("embedding", input, weight)
    if weight.dim() != 2:
        raise NamedError(f"embedding() needs a weight of rank 2, not {weight.names}")
    lookup = op(
        "lookup",
        dims=(0,),
        padding_idx=None if padding_idx is None else operator.index(padding_idx),
        scale_grad_by_freq=bool(scale_grad_by_freq),
    )
    rows = apply(lookup, [weight, input])
    if max_norm is None:
        return rows
    norms = rows.norm(norm_type, -1, keepdim=True)
    return rows * _where(norms > max_norm, max_norm / (norms + 1e-7), 1.0)


def _join_bags(
    input: Tensor, factors: list[Tensor], dim: Dim
) -> tuple[Tensor, Tensor, list[Tensor]]:
    """Bags of one length along `dim`, as one vector and its offsets."""
    for x in factors:
        # Each is expanded to the other, so that neither is broadcast.
        titles = "the per-sample weights", "the input"
        view(Op("expand_as").called("embedding_bag()", *titles), [x, input])
        view(Op("expand_as").called("embedding_bag()", *titles[::-1]), [input, x])
    position = find_dim(input, dim, "embedding_bag()")
    bags, *factors = [x.movedim(position, 1) for x in (input, *factors)]
    starts = _arange(bags.size(0), names=bags.names[:1], device=bags.device)
    return bags.flatten(), starts * bags.size(1), [x.flatten() for x in factors]


def embedding_bag(
    input: Tensor,
    weight: Tensor,
    offsets: Tensor | None = None,
    max_norm: float | None = None,
    norm_type: float = 2.0,
    scale_grad_by_freq: bool = False,
    mode: str = "mean",
    sparse: bool = False,
    per_sample_weights: Tensor | None = None,
    include_last_offset: bool = False,
    padding_idx: int | None = None,
    *,
    dim: Dim = -1,
    name: Name = None,
) -> Tensor:
    """The "sum", "mean" or "max" of each bag of the rows `input` of `weight`.

    The bags of a vector start at `offsets`, and those of a matrix lie along `dim`. They
    are called `name`, or else as the offsets or the matrix's other dim.
    """
    factors = [] if per_sample_weights is None else [per_sample_weights]
    check_tensors("embedding_bag", input, weight, *factors)
    if input.dim() != (2 if offsets is None else 1):
        raise NamedError(
            "embedding_bag() needs a vector with offsets or a matrix without, but the "
            f"names are {input.names}"
        )
    if offsets is None:
        input, offsets, factors = _join_bags(input, factors, dim)
        include_last_offset = False
    operands = check_tensors("embedding_bag", weight, input, offsets, *factors)
    if name and offsets.dim() == 1:  # The bags are the offsets' axis, under one name.
        operands[2] = offsets.rename(name)
    if max_norm is not None or scale_grad_by_freq:
        # The op has neither, so it gets a row for each index, and one for padding.
        rows = embedding(
            input, weight, padding_idx, max_norm, norm_type, scale_grad_by_freq
        )
        places = _arange(input.size(0), names=input.names, device=input.device)
        if padding_idx is not None:
            is_padding = input.eq(padding_idx) | input.eq(padding_idx + weight.size(0))
            places, padding_idx = places.masked_fill(is_padding, input.size(0)), -1
        operands[:2] = pad(rows.rename(*weight.names), (0, 1), dims=0), places
    bag = op(
        "embedding_bag",
        mode=str(mode),
        padding_idx=None if padding_idx is None else operator.index(padding_idx),
        include_last_offset=bool(include_last_offset),
        into=check_name(name),
    )
    return apply(bag, operands)


def one_hot(tensor: Tensor, num_classes: Size = -1, *, name: Name = None) -> Tensor:
    """1 at each index along a new last dim, which `name` names, and 0 elsewhere.

    By default that dim just holds the greatest index.
    """
    check_tensors("one_hot", tensor)
    if isinstance(num_classes, int) and num_classes == -1:
        num_classes = max(int(tensor.max()), 0) + 1
    marking = op("one_hot", into=check_name(name))
    return apply_sized(marking, [tensor], "classes", num_classes)[0]
