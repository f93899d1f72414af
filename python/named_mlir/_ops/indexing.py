"""Indexing, gathering and scattering."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal, overload

from .._core.errors import NamedError
from .._core.names import Name
from .._core.tensor import Tensor
from .._dispatch.arguments import (
    Dim,
    Dims,
    Number,
    Operand,
    check_tensors,
    to_dim,
    to_dims,
)
from .._dispatch.dispatch import apply, to_operand, update
from .._dispatch.spellings import FUNCTIONS, spell
from .._ir.graph import Op, op
from .creation import with_names
from .indices import count_dims, is_mask, resolve_masks, to_index
from .pointwise import is_one, scale, to_fill
from .shape import _cat


@spell(out=True)
def _masked_select(input: Tensor, mask: Tensor) -> Tensor:
    """The elements where `mask` holds, in one unnamed dim."""
    return apply(Op("masked_select"), [input, mask])


@spell(in_place=True)
def _masked_scatter(input: Tensor, mask: Tensor, source: Tensor) -> Tensor:
    """The elements of `source`, in order, where `mask` holds, and `input` elsewhere."""
    operands = check_tensors("masked_scatter", input, mask, source)
    return apply(Op("masked_scatter"), operands)


@overload
def _nonzero(
    input: Tensor,
    *,
    as_tuple: Literal[False] = False,
    names: Sequence[Name] | None = None,
) -> Tensor: ...
@overload
def _nonzero(
    input: Tensor, *, as_tuple: Literal[True], names: Sequence[Name] | None = None
) -> tuple[Tensor, ...]: ...
@spell(out=True)
def _nonzero(
    input: Tensor, *, as_tuple: bool = False, names: Sequence[Name] | None = None
) -> Any:
    """A row with the position of each element other than 0, or a tuple of the columns.

    The matrix, or each column, is unnamed without `names`.
    """
    if not as_tuple:
        return with_names(apply(Op("nonzero"), [input]), names)
    columns = apply(Op("nonzero"), [_at_least_1d(input)]).unbind(1)
    return tuple([with_names(column, names) for column in columns])


@spell(in_place=True, updates=True)
def _index_fill(input: Tensor, dim: Dim, index: Tensor, value: Operand) -> Tensor:
    """`value` in the slices `index` of `dim`, and `input` elsewhere."""
    fill = op("index_fill", dims=(to_dim(dim),))
    return update(fill, [input, index, to_fill(input, value)])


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
    write: Op, input: Tensor, dim: Dim, index: Tensor, src: Tensor
) -> Tensor:
    check_tensors(write.name, index, src)
    if not input.dim():
        return _write_along(write, input[None], dim, index, src)[0]
    index = _at_least_1d(index)
    if excess := _find_excess(input, index, but=dim):
        reached, rest = input.tensor_split([index.size(excess[0])], excess[0])
        return _cat([_write_along(write, reached, dim, index, src), rest], excess[0])
    source = _trim(_at_least_1d(src), index)
    return update(write, [input, index, source])


@spell(out=True, in_place=True, updates=True)
def _scatter(
    input: Tensor,
    dim: Dim,
    index: Tensor,
    src: Operand | None = None,
    *,
    value: Number | None = None,
    reduce: str | None = None,
) -> Tensor:
    """`input`, with each element of `src`, or a number, at its `index` along `dim`.

    Of the elements for one position the last counts, unless `reduce` says to "add" them
    to the input's, or to "multiply".
    """
    check_tensors("scatter", index)
    if (src is None) == (value is None):
        raise TypeError("scatter() needs either src or value")
    source = to_operand(value if src is None else src)
    if not isinstance(source, Tensor):
        source = FUNCTIONS["full_like"](index, source, dtype=input.dtype)
    if reduce is None:
        write = op("scatter", dims=(to_dim(dim),))
        return _write_along(write, input, dim, index, source)
    if reduce not in ("add", "multiply"):
        raise NamedError(f"scatter() reduces by 'add' or 'multiply', not {reduce!r}")
    return _scatter_reduce(
        input, dim, index, source, "sum" if reduce == "add" else "prod"
    )


@spell(out=True, in_place=True, updates=True)
def _scatter_add(input: Tensor, dim: Dim, index: Tensor, src: Tensor) -> Tensor:
    """`input`, plus each element of `src` at its `index` along `dim`."""
    return _write_along(op("scatter_add", dims=(to_dim(dim),)), input, dim, index, src)


@spell(out=True, in_place=True, updates=True)
def _scatter_reduce(
    input: Tensor,
    dim: Dim,
    index: Tensor,
    src: Tensor,
    reduce: str,
    *,
    include_self: bool = True,
) -> Tensor:
    """`scatter_add`, by "sum", "prod", "mean", "amax" or "amin".

    Without `include_self`, an element of `input` counts only if no index points to it.
    """
    write = op(
        "scatter_reduce",
        dims=(to_dim(dim),),
        reduce=str(reduce),
        exclude_self=not include_self,
    )
    return _write_along(write, input, dim, index, src)


@spell(in_place=True, updates=True)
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
    A mask stands for the points where it holds, in as many of `dims` as it has.
    """
    if not isinstance(indices, tuple | list):
        raise TypeError("index_put() needs a list or a tuple of indices")
    check_tensors("index_put", values)
    if values.dtype != input.dtype:
        raise NamedError(
            f"index_put() needs values of the type {input.dtype}, not {values.dtype}"
        )
    keys = [to_index(index) for index in indices]
    counts = [count_dims(key) for key in keys]
    over = to_dims(list(range(sum(counts))) if dims is None else dims) or ()
    if any(map(is_mask, keys)):
        if 0 in counts or sum(counts) != len(over):
            raise NamedError(
                f"index_put() needs an index, or a dim of a mask, for each of {over}"
            )
        front = input.movedim(over, tuple(range(len(over))))
        starts = [sum(counts[:place]) for place in range(len(keys))]
        keys = [*resolve_masks(front, dict(zip(starts, keys, strict=True))).values()]
    write = op("index_put", dims=over, accumulate=bool(accumulate))
    return update(write, [input, values, *keys])


@spell(out=True, in_place=True, updates=True)
def _index_add(
    input: Tensor, dim: Dim, index: Tensor, source: Tensor, *, alpha: Number = 1
) -> Tensor:
    """`input`, plus `alpha` times each slice of `source` at its `index` along `dim`."""
    check_tensors("index_add", index, source)
    if not is_one(alpha):
        source = scale(source, alpha, source.dtype)
    operands = [_at_least_1d(input), index, _at_least_1d(source)]
    result = update(op("index_add", dims=(to_dim(dim),)), operands)
    return result if input.dim() else result[0]
