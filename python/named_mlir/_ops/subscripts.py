"""Python's `x[key]` and `x[key] = value`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from .._core import dtypes
from .._core.errors import RangeError
from .._core.names import WILDCARD
from .._core.tensor import Tensor
from .._dispatch.arguments import Operand
from .._dispatch.dispatch import alias, apply, cast, get_mode, to_operand, view, write
from .._dispatch.spellings import method
from .._ir.graph import Op, op
from .._ir.numbers import TracedNumber
from .._ir.trace import Trace
from .copies import _slice_scatter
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


class _Cut(NamedTuple):
    """One view of `whole`, by None, an integer or a slice."""

    whole: Tensor
    dim: int
    key: Any

    def take(self) -> Tensor:
        whole, dim, key = self
        if key is None:
            order = (*range(dim), WILDCARD, *range(dim, whole.dim()))
            return view(op("permute", dims=order), [whole])
        if isinstance(key, slice):
            return _slice(whole, dim, key)
        if isinstance(key, Tensor) and (trace := get_mode().trace):
            return trace.stand_in(_look_up(whole, {dim: key}), whole)
        return _select(whole, dim, key)

    def put(self, part: Tensor) -> Tensor:
        """A copy of `whole` with `part` in place of the view."""
        whole, dim, key = self
        if key is None:
            return _select(part, dim, 0)
        if isinstance(key, slice):
            step = 1 if key.step is None else key.step
            return _slice_scatter(whole, part, dim, key.start, key.stop, step)
        if isinstance(key, Tensor | TracedNumber):
            return _put(whole, {dim: cast(key, dtypes.int64)}, part)
        return _slice_scatter(whole, part.unsqueeze(dim), dim, key, key + 1 or None)


def _take_views(
    input: Tensor, key: Any
) -> tuple[Tensor, list[_Cut], dict[int, Tensor]]:
    """The view that `key` gives without its tensors, and the steps that lead to it.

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
    cuts: list[_Cut] = []
    indices: dict[int, Tensor] = {}
    for key in keys:
        if key is ...:
            dim += unlisted
        elif isinstance(key, slice) and key.start is key.stop is key.step is None:
            dim += 1
        elif _is_basic(key):
            cuts.append(_Cut(result, dim, key))
            result = cuts[-1].take()
            dim += key is None or isinstance(key, slice)
        else:
            if not count_dims(key):  # A mask of rank 0 selects from a new dim.
                cuts.append(_Cut(result, dim, None))
                result, key = cuts[-1].take(), key[None]
            indices[dim] = key
            dim += count_dims(key)
    return result, cuts, indices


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
    """A copy of `input` with `value` in place of `_look_up(input, indices)`."""
    dims = tuple(indices)
    joined = _join_dims(dims)
    rank = input.dim() - len(dims) + max(index.dim() for index in indices.values())
    operands = [input.movedim(dims, joined), _trim_rank(value, rank), *indices.values()]
    written = apply(op("index_put", dims=joined).called("indexing"), operands)
    return written.movedim(joined, dims)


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
    part, _, indices = _take_views(input, key)
    return _look_up(part, resolve_masks(part, indices)) if indices else part


def _assign_traced(trace: Trace, input: Tensor, key: Any, value: Tensor) -> None:
    """A trace cannot write through a view, so this computes the whole tensor anew."""
    source = trace.before_write(input, value)
    part, cuts, indices = _take_views(source, key)
    if source is not input and (indices or not trace.is_written(part, value)):
        trace.get_node(input)  # Raises, since the write was to another part.
    result = _replace(part, indices, value).rename(*part.names)
    for cut in reversed(cuts):
        result = cut.put(result)
    write(source, result)
    input._data = source._data


@method
def __setitem__(input: Tensor, key: Any, value: Operand) -> None:
    dtypes.check_fits(to_operand(value), input.dtype)
    value = cast(value, input.dtype)
    if trace := get_mode().trace:
        return _assign_traced(trace, input, key, value)
    part, _, indices = _take_views(input, key)
    write(part, _replace(part, indices, value).rename(*part.names))


@method
def __len__(input: Tensor) -> int:
    if input.dim() == 0:
        raise TypeError("a tensor of rank 0 has no length")
    return count_static(input, 0, "take the len() of")


@method
def __iter__(input: Tensor) -> Iterator[Tensor]:
    return (_select(input, 0, index) for index in range(__len__(input)))
