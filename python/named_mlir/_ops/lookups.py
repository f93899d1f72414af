"""Reading and writing the places that an index tensor gives."""

from __future__ import annotations

import operator

from .._core.errors import NamedError
from .._core.tensor import Tensor
from .._dispatch.arguments import Dim, Name, Number, Size, check_name, to_dim
from .._dispatch.dispatch import apply, apply_sized
from .._dispatch.spellings import spell
from .._ir.graph import op
from .pointwise import _where, is_one, scale
from .shape import _cat


def _check_tensors(name: str, *operands: object) -> None:
    for operand in operands:
        if not isinstance(operand, Tensor):
            raise TypeError(f"{name}() needs tensors, not {type(operand).__name__}")


def _as_line(input: Tensor) -> Tensor:
    """PyTorch indexes a scalar as if it had one dim of size 1."""
    return input if input.dim() else input[None]


def _find_excess(input: Tensor, index: Tensor, but: Dim | None) -> list[int]:
    """The dims in which `input` is known to be longer than an index of its rank.

    PyTorch uses only their start, while the dialect's ops need equal sizes.
    """
    if input.dim() != index.dim():
        return []
    dims = zip(input.names, input._type.shape, index._type.shape, strict=True)
    return [
        position
        for position, (name, size, used) in enumerate(dims)
        if size is not None and used is not None and size > used
        if but not in (name or position, position, position - input.dim())
    ]


def _trim(input: Tensor, index: Tensor, but: Dim | None = None) -> Tensor:
    for dim in _find_excess(input, index, but):
        input = input.narrow(dim, 0, index.size(dim))
    return input


@spell(out=True)
def _index_select(input: Tensor, dim: Dim, index: Tensor) -> Tensor:
    """The points `index` of `dim`, which keeps its name."""
    _check_tensors("index_select", index)
    result = apply(op("index_select", dims=(to_dim(dim),)), [_as_line(input), index])
    if not input.dim() and result._type.shape != (1,):
        raise NamedError("index_select() of a tensor of rank 0 takes one index")
    return result if input.dim() else result[0]


@spell(out=True)
def _gather(
    input: Tensor, dim: Dim, index: Tensor, *, sparse_grad: bool = False
) -> Tensor:
    """From each line along `dim`, the elements that its own indices say.

    An index of the input's rank matches its other dims by position. One of lower rank
    matches some of them by name, and `dim` leaves the result.
    """
    _check_tensors("gather", index)
    input = _trim(_as_line(input), index, but=dim)
    return apply(op("gather", dims=(to_dim(dim),)), [input, index])


@spell(out=True, in_place=True)
def _scatter_add(input: Tensor, dim: Dim, index: Tensor, src: Tensor) -> Tensor:
    """`input`, plus each element of `src` at the point of `dim` that `index` gives."""
    _check_tensors("scatter_add", index, src)
    if not input.dim():
        return _scatter_add(input[None], dim, index, src)[0]
    index = _as_line(index)
    if excess := _find_excess(input, index, but=dim):
        reached, rest = input.tensor_split([index.size(excess[0])], excess[0])
        return _cat([_scatter_add(reached, dim, index, src), rest], excess[0])
    source = _trim(_as_line(src), index)
    return apply(op("scatter_add", dims=(to_dim(dim),)), [input, index, source])


@spell(out=True, in_place=True)
def _index_add(
    input: Tensor, dim: Dim, index: Tensor, source: Tensor, *, alpha: Number = 1
) -> Tensor:
    """`input`, plus `alpha` times each slice of `source` at its `index` along `dim`."""
    _check_tensors("index_add", index, source)
    if not is_one(alpha):
        source = scale(source, alpha, source.dtype)
    operands = [_as_line(input), index, _as_line(source)]
    result = apply(op("index_add", dims=(to_dim(dim),)), operands)
    return result if input.dim() else result[0]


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
    _check_tensors("embedding", input, weight)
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


def one_hot(tensor: Tensor, num_classes: Size = -1, *, name: Name = None) -> Tensor:
    """1 at each index along a new last dim, which `name` names, and 0 elsewhere.

    By default that dim just holds the greatest index.
    """
    _check_tensors("one_hot", tensor)
    if isinstance(num_classes, int) and num_classes == -1:
        num_classes = max(int(tensor.max()), 0) + 1
    marking = op("one_hot", into=check_name(name))
    return apply_sized(marking, [tensor], "classes", num_classes)[0]
