"""Python's `x[key]` and `x[key] = value`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from .._core import dtypes
from .._core.errors import RangeError
from .._core.names import WILDCARD
from .._core.tensor import Tensor
from .._dispatch.arguments import Operand
from .._dispatch.dispatch import (
    alias,
    apply,
    cast,
    get_mode,
    to_operand,
    update,
    view,
    write_updated,
)
from .._dispatch.spellings import method
from .._ir.graph import Op, op
from .._ir.numbers import TracedNumber
from .._ir.writes import is_same_view
from .._native import DYNAMIC
from .indices import count_dims, fit_mask, is_mask, resolve_masks, to_index
from .shape import _select, _slice, count_static

_BROADCAST = Op("expand_as").called("indexing", "the value", "the target")


def _is_basic(key: object) -> bool:
    """Whether indexing by `key` gives a view."""
    if isinstance(key, Tensor):
        return key.dim() == 0 and key.dtype not in (dtypes.bool, dtypes.uint8)
    if isinstance(key, int | np.integer | TracedNumber):
        return not isinstance(key, bool)
    return key is None or key is ... or isinstance(key, slice)


def _cut(whole: Tensor, dim: int, key: Any) -> Tensor:
    """One view of `whole`, by None, an integer or a slice."""
    if key is None:
        order = (*range(dim), WILDCARD, *range(dim, whole.dim()))
        return view(op("permute", dims=order), [whole])
    if isinstance(key, slice):
        return _slice(whole, dim, key)
    if isinstance(key, Tensor) and get_mode().trace:
        return view(op("select", dim=dim, index=DYNAMIC), [whole], [key])
    return _select(whole, dim, key)


def _take_views(input: Tensor, key: Any) -> tuple[Tensor, dict[int, Tensor]]:
    """The view that `key` gives without its tensors.

    The tensors, which copy, come last, each under its first dim of that view.
    """
    given = key if isinstance(key, tuple) else (key,)
    keys = [key if _is_basic(key) else to_index(key) for key in given]
    listed = [key for key in keys if key is not None and key is not ...]
    unlisted = input.dim() - sum(map(count_dims, listed))
    if sum(key is ... for key in keys) > 1:
        raise RangeError("an index can have only one '...'")
    if unlisted < 0:
        raise RangeError(f"too many indices for a tensor with the names {input.names}")

    result, dim = alias(input), 0
    indices: dict[int, Tensor] = {}
    for key in keys:
        if key is ...:
            dim += unlisted
        elif isinstance(key, slice) and key.start is key.stop is key.step is None:
            dim += 1
        elif _is_basic(key):
            result = _cut(result, dim, key)
            dim += key is None or isinstance(key, slice)
        else:
            if not count_dims(key):  # A mask of rank 0 selects from a new dim.
                result, key = _cut(result, dim, None), key[None]
            indices[dim] = key
            dim += count_dims(key)
    return result, indices


def _join_dims(dims: tuple[int, ...]) -> tuple[int, ...]:
    """As in PyTorch, indexed dims that are not adjacent move to the front."""
    return dims if dims[-1] - dims[0] < len(dims) else tuple(range(len(dims)))


def _look_up(input: Tensor, indices: dict[int, Tensor]) -> Tensor:
    dims = tuple(indices)
    if len(dims) == 1:
        return apply(op("lookup", dims=dims, wrap=True), [input, *indices.values()])
    if (joined := _join_dims(dims)) != dims:
        input = input.movedim(dims, joined)
    return apply(op("index", dims=joined), [input, *indices.values()])


def _trim_rank(value: Tensor, rank: int) -> Tensor:
    """As in PyTorch, a value may have extra dims of size 1 in front."""
    while value.dim() > rank and value._type.shape[0] == 1:
        value = _select(value, 0, 0)
    return value


def _put(input: Tensor, indices: dict[int, Tensor], value: Tensor) -> Tensor:
    """`input` with `value` in place of `_look_up(input, indices)`."""
    dims = tuple(indices)
    count = max(index.dim() for index in indices.values())
    rank = input.dim() - len(dims) + count
    value = _trim_rank(value, rank)
    if _join_dims(dims) != dims and dims[0] and value.dim() <= rank:
        # The op has the dims of the indices at the first that is indexed.
        value = value[(None,) * (rank - value.dim())].movedim(
            tuple(range(count)), tuple(range(dims[0], dims[0] + count))
        )
    put = op("index_put", dims=dims).called("indexing")
    return update(put, [input, value, *indices.values()])


def _replace(input: Tensor, indices: dict[int, Tensor], value: Tensor) -> Tensor:
    """The values of `input` after the assignment."""
    if not indices:
        return view(_BROADCAST, [_trim_rank(value, input.dim()), input])
    (dim, mask), *others = indices.items()
    after = input.dim() - dim - mask.dim()
    if others or not is_mask(mask) or value.dim() > after:
        return _put(input, resolve_masks(input, indices), value)
    # All points get one value, so nothing is counted, and `vmap` can batch the mask.
    mask = fit_mask(input, dim, mask)[(..., *[None] * after)]
    return view(_BROADCAST, [value, input]).where(mask, input)


@method
def __getitem__(input: Tensor, key: Any) -> Tensor:
    part, indices = _take_views(input, key)
    return _look_up(part, resolve_masks(part, indices)) if indices else part


@method
def __setitem__(input: Tensor, key: Any, value: Operand) -> None:
    dtypes.check_fits(to_operand(value), input.dtype)
    value = cast(value, input.dtype)
    part, indices = _take_views(input, key)
    trace = get_mode().trace
    # `x[i] += 1` writes to a view, and then assigns that to itself.
    if trace and not indices and is_same_view(trace, part, value):
        return

    def compute() -> Tensor:
        new = _replace(part, indices, value)
        return new if new.names == part.names else new.rename(*part.names)

    write_updated(part, compute)


@method
def __len__(input: Tensor) -> int:
    if input.dim() == 0:
        raise TypeError("a tensor of rank 0 has no length")
    return count_static(input, 0, "take the len() of")


@method
def __iter__(input: Tensor) -> Iterator[Tensor]:
    return (_select(input, 0, index) for index in range(__len__(input)))
