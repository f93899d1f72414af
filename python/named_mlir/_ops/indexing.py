"""Indexing, gathering and scattering."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .._core import dtypes
from .._core.errors import NamedError, RangeError, TracingError
from .._core.exchange import is_foreign_array
from .._core.names import WILDCARD, Name, check_name
from .._core.tensor import Tensor
from .._dispatch.arguments import (
    Dim,
    Dims,
    Number,
    Operand,
    Size,
    check_tensors,
    to_dim,
    to_dims,
)
from .._dispatch.dispatch import alias, apply, apply_sized, get_mode, to_operand, view
from .._dispatch.spellings import FUNCTIONS, method, spell
from .._ir.graph import Op, op
from .._ir.numbers import TracedNumber
from .creation import _tensor
from .pointwise import _where, is_one, scale, to_fill
from .shape import _cat, _select, _slice, count_static

_MASKS = (dtypes.bool, dtypes.uint8)


def _is_integer(key: object) -> bool:
    if isinstance(key, Tensor):
        return key.dim() == 0 and key.dtype not in _MASKS
    return isinstance(key, int | np.integer | TracedNumber) and not isinstance(
        key, bool
    )


def _is_basic(key: object) -> bool:
    """Whether indexing by `key` gives a view."""
    return key is None or key is ... or isinstance(key, slice) or _is_integer(key)


def _to_indices(key: object) -> Tensor:
    if isinstance(key, list | range):
        key = _tensor(key, dtype=None if key else dtypes.int64)
    indices = to_operand(key) if is_foreign_array(key) else key
    if not isinstance(indices, Tensor) or indices.dtype in _MASKS:
        what = "mask" if isinstance(indices, Tensor) else type(key).__name__
        raise TypeError(
            f"an index holds integers, slices, None, '...' and tensors of integers, "
            f"not a {what}; see select, masked_select and masked_fill"
        )
    return indices


def _join_dims(input: Tensor, dims: tuple[int, ...]) -> tuple[Tensor, tuple[int, ...]]:
    """As in PyTorch, indexed dims that are not adjacent move to the front."""
    if dims[-1] - dims[0] < len(dims):
        return input, dims
    front = tuple(range(len(dims)))
    return input.movedim(dims, front), front


@method
def __getitem__(input: Tensor, key: Any) -> Tensor:
    keys = key if isinstance(key, tuple) else (key,)
    keys = tuple([key if _is_basic(key) else _to_indices(key) for key in keys])
    ellipses = sum(key is ... for key in keys)
    unlisted = input.dim() - len(keys) + ellipses + sum(key is None for key in keys)
    if ellipses > 1:
        raise RangeError("an index can have only one '...'")
    if unlisted < 0:
        raise RangeError(f"too many indices for a tensor with the names {input.names}")

    result, position = alias(input), 0
    # A lookup copies, so it waits until the views have made the tensor smaller.
    indices: dict[int, Tensor] = {}
    for key in keys:
        if key is ...:
            position += unlisted
        elif key is None:
            order = (*range(position), WILDCARD, *range(position, result.dim()))
            result = view(op("permute", dims=order), [result])
            position += 1
        elif not _is_basic(key):
            indices[position] = key
            position += 1
        elif not isinstance(key, slice):
            result = _select(result, position, key)
        else:
            if not (key.start is None and key.stop is None and key.step is None):
                result = _slice(result, position, key)
            position += 1
    if not indices:
        return result
    dims = tuple(indices)
    if len(dims) == 1:
        return apply(op("lookup", dims=dims, wrap=True), [result, *indices.values()])
    result, dims = _join_dims(result, dims)
    return apply(op("index", dims=dims), [result, *indices.values()])


@method
def __setitem__(input: Tensor, key: Any, value: Operand) -> None:
    if get_mode().trace:
        raise TracingError(
            "under named_mlir.jit, a write to part of a tensor would not reach the "
            "whole; build the new tensor with cat, where, masked_fill or index_fill"
        )
    if not all(map(_is_basic, key if isinstance(key, tuple) else (key,))):
        raise TypeError(
            "an index that is written to holds only integers, slices, None and '...'; "
            "see index_put_, index_fill_, index_add_ and masked_fill_"
        )
    dtypes.check_fits(to_operand(value), input.dtype)
    __getitem__(input, key).copy_(value)


@method
def __len__(input: Tensor) -> int:
    if input.dim() == 0:
        raise TypeError("a tensor of rank 0 has no length")
    return count_static(input, 0, "take the len() of")


@method
def __iter__(input: Tensor) -> Iterator[Tensor]:
    return (_select(input, 0, index) for index in range(__len__(input)))


@spell(out=True)
def _masked_select(input: Tensor, mask: Tensor) -> Tensor:
    """The elements where `mask` holds, in one unnamed dim."""
    return apply(Op("masked_select"), [input, mask])


@spell(in_place=True)
def _index_fill(input: Tensor, dim: Dim, index: Tensor, value: Operand) -> Tensor:
    """`value` in the slices `index` of `dim`, and `input` elsewhere."""
    fill = op("index_fill", dims=(to_dim(dim),))
    return apply(fill, [input, index, to_fill(input, value)])


def _at_least_1d(input: Tensor) -> Tensor:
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
    """The slices `index` of `dim`, which keeps its name."""
    check_tensors("index_select", index)
    result = apply(
        op("index_select", dims=(to_dim(dim),)), [_at_least_1d(input), index]
    )
    if not input.dim() and result._type.shape != (1,):
        raise NamedError("index_select() of a tensor of rank 0 takes one index")
    return result if input.dim() else result[0]


@spell(out=True)
def _gather(
    input: Tensor, dim: Dim, index: Tensor, *, sparse_grad: bool = False
) -> Tensor:
    """The elements along `dim` at the positions in `index`.

    An index of the input's rank matches its other dims by position. One of lower rank
    matches some of them by name, and `dim` leaves the result.
    """
    check_tensors("gather", index)
    input = _trim(_at_least_1d(input), index, but=dim)
    return apply(op("gather", dims=(to_dim(dim),)), [input, index])


def _write_along(
    name: str, input: Tensor, dim: Dim, index: Tensor, src: Tensor
) -> Tensor:
    check_tensors(name, index, src)
    if not input.dim():
        return _write_along(name, input[None], dim, index, src)[0]
    index = _at_least_1d(index)
    if excess := _find_excess(input, index, but=dim):
        reached, rest = input.tensor_split([index.size(excess[0])], excess[0])
        return _cat([_write_along(name, reached, dim, index, src), rest], excess[0])
    source = _trim(_at_least_1d(src), index)
    return apply(op(name, dims=(to_dim(dim),)), [input, index, source])


@spell(out=True, in_place=True)
def _scatter(
    input: Tensor,
    dim: Dim,
    index: Tensor,
    src: Operand | None = None,
    *,
    value: Number | None = None,
) -> Tensor:
    """`input`, with each element of `src`, or a number, at its `index` along `dim`.

    Of the elements for one position, the last counts.
    """
    check_tensors("scatter", index)
    if (src is None) == (value is None):
        raise TypeError("scatter() needs either src or value")
    source = to_operand(value if src is None else src)
    if not isinstance(source, Tensor):
        source = FUNCTIONS["full_like"](index, source, dtype=input.dtype)
    return _write_along("scatter", input, dim, index, source)


@spell(out=True, in_place=True)
def _scatter_add(input: Tensor, dim: Dim, index: Tensor, src: Tensor) -> Tensor:
    """`input`, plus each element of `src` at its `index` along `dim`."""
    return _write_along("scatter_add", input, dim, index, src)


@spell(in_place=True)
def _index_put(
    input: Tensor,
    indices: Sequence[Tensor],
    values: Tensor,
    accumulate: bool = False,
    *,
    dims: Dims | None = None,
) -> Tensor:
    """`input`, with `values` at the points `indices` of `dims`, by default the first.

    `values` broadcasts to `input` with the dims of the indices in place of the first
    of `dims`. Of the values for one point the last counts, unless they `accumulate`.
    """
    if not isinstance(indices, tuple | list):
        raise TypeError("index_put() needs a list or a tuple of indices")
    check_tensors("index_put", values)
    if values.dtype != input.dtype:
        raise NamedError(
            f"index_put() needs values of the type {input.dtype}, not {values.dtype}"
        )
    over = to_dims(list(range(len(indices))) if dims is None else dims) or ()
    write = op("index_put", dims=over, accumulate=bool(accumulate))
    return apply(write, [input, values, *map(_to_indices, indices)])


@spell(out=True, in_place=True)
def _index_add(
    input: Tensor, dim: Dim, index: Tensor, source: Tensor, *, alpha: Number = 1
) -> Tensor:
    """`input`, plus `alpha` times each slice of `source` at its `index` along `dim`."""
    check_tensors("index_add", index, source)
    if not is_one(alpha):
        source = scale(source, alpha, source.dtype)
    operands = [_at_least_1d(input), index, _at_least_1d(source)]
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


def one_hot(tensor: Tensor, num_classes: Size = -1, *, name: Name = None) -> Tensor:
    """1 at each index along a new last dim, which `name` names, and 0 elsewhere.

    By default that dim just holds the greatest index.
    """
    check_tensors("one_hot", tensor)
    if isinstance(num_classes, int) and num_classes == -1:
        num_classes = max(int(tensor.max()), 0) + 1
    marking = op("one_hot", into=check_name(name))
    return apply_sized(marking, [tensor], "classes", num_classes)[0]
