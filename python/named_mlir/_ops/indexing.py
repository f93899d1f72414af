"""Indexing and cutting."""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from .._core import dtypes
from .._core.errors import NamedError, RangeError, TracingError
from .._core.exchange import is_foreign_array, to_values
from .._core.tensor import Tensor
from .._dispatch.arguments import WILDCARD, Dim, Extents, Operand, Size, to_dim
from .._dispatch.dispatch import alias, apply, get_mode, to_operand, view
from .._dispatch.spellings import FUNCTIONS, method, spell
from .._ir.graph import Op, op
from .._ir.numbers import TracedNumber
from .properties import find_dim


@spell()
def _select(input: Tensor, dim: Dim, index: Size) -> Tensor:
    """A view of the point `index` of `dim`, which leaves the result."""
    extents = Extents()
    point = op("select", dim=to_dim(dim), index=extents.take(index))
    return view(point, [input], extents)


@spell()
def _narrow(input: Tensor, dim: Dim, start: Size, length: Size) -> Tensor:
    """A view of `length` points of `dim`, from `start` on."""
    extents = Extents()
    start, length = extents.take(start), extents.take(length)
    return view(
        op("narrow", dim=to_dim(dim), start=start, length=length), [input], extents
    )


def _slice(input: Tensor, dim: Dim, key: slice) -> Tensor:
    extents = Extents()
    start = None if key.start is None else extents.take(key.start)
    stop = None if key.stop is None else extents.take(key.stop)
    step = None if key.step is None else extents.take(operator.index(key.step))
    cut = op("slice", dim=to_dim(dim), start=start, stop=stop, step=step)
    return view(cut, [input], extents)


def _count(input: Tensor, dim: Dim, purpose: str) -> int:
    """The size of `dim`, where the number of results depends on it."""
    position = find_dim(input, dim)
    size = input._type.shape[position]
    if size is None:
        raise TracingError(
            f"cannot {purpose} the dynamic dim {input.names[position] or position!r}: "
            "the result would depend on its size, which is not known until the "
            "compiled function runs"
        )
    return size


@spell()
def _unbind(input: Tensor, dim: Dim = 0) -> tuple[Tensor, ...]:
    """A view of each point of `dim`."""
    return tuple([_select(input, dim, i) for i in range(_count(input, dim, "unbind"))])


@spell()
def _split(
    input: Tensor,
    split_size_or_sections: int | Sequence[Size] | None = None,
    dim: Dim = 0,
    *,
    split_size: int | Sequence[Size] | None = None,
) -> tuple[Tensor, ...]:
    """Views of pieces of `dim`: of one size but for the last, or of listed sizes.

    `split_size` is what PyTorch's method calls the sizes.
    """
    given = [x for x in (split_size_or_sections, split_size) if x is not None]
    if len(given) != 1:
        raise TypeError("split() needs the size or sizes of the pieces, once")
    (sizes,) = given
    if not isinstance(sizes, Sequence):
        total, step = _count(input, dim, "split"), operator.index(sizes)
        if step < (total > 0):
            raise NamedError(f"split() needs a size of 1 or more, not {step}")
        sizes = [min(step, total - i) for i in range(0, total, step or 1)] or [0]

    position = find_dim(input, dim)
    name = input.names[position] or position
    starts: list[Size] = [0, *accumulate(sizes)]
    end = starts.pop()
    if isinstance(end, TracedNumber) or input._type.shape[position] is None:
        # A dynamic size never stretches, so this checks it when the function runs.
        input = input.expand([end if d == position else -1 for d in range(input.dim())])
    elif end != input.shape[position]:
        raise NamedError(
            f"split() has sizes {list(sizes)} that do not add up to "
            f"{input.shape[position]}, the size of {name!r}"
        )
    pieces = zip(starts, sizes, strict=True)
    return tuple([_narrow(input, dim, start, size) for start, size in pieces])


@spell()
def _chunk(input: Tensor, chunks: int, dim: Dim = 0) -> tuple[Tensor, ...]:
    """Views of up to `chunks` pieces of `dim`, of one size but for the last."""
    total = _count(input, dim, "chunk")
    if operator.index(chunks) < 1:
        raise NamedError(f"chunk() needs 1 or more chunks, not {chunks}")
    return _split(input, -(-total // chunks) or [0] * chunks, dim)


@spell()
def _tensor_split(
    input: Tensor, indices_or_sections: int | Sequence[Size] | Tensor, dim: Dim = 0
) -> tuple[Tensor, ...]:
    """Views of pieces of `dim`: that many, as even as can be, or cut at the indices."""
    cuts: Any = indices_or_sections
    if isinstance(cuts, Tensor):
        cuts = cuts.tolist()
    elif is_foreign_array(cuts):
        cuts = to_values(cuts).tolist()
    if not isinstance(cuts, Sequence):
        total, count = _count(input, dim, "split"), operator.index(cuts)
        if count < 1:
            raise NamedError(f"tensor_split() needs 1 or more sections, not {count}")
        size, longer = divmod(total, count)
        cuts = [i * size + min(i, longer) for i in range(1, count)]
    bounds = pairwise([None, *cuts, None])
    return tuple([_slice(input, dim, slice(start, stop)) for start, stop in bounds])


_MASKS = (dtypes.bool, dtypes.uint8)


def _is_point(key: object) -> bool:
    if isinstance(key, Tensor):
        return key.dim() == 0 and key.dtype not in _MASKS
    return isinstance(key, int | np.integer | TracedNumber) and not isinstance(
        key, bool
    )


def _is_basic(key: object) -> bool:
    """Whether indexing by `key` gives a view."""
    return key is None or key is ... or isinstance(key, slice) or _is_point(key)


def _to_indices(key: object) -> Tensor:
    if isinstance(key, list | range):
        key = FUNCTIONS["tensor"](key, dtype=None if key else dtypes.int64)
    indices = to_operand(key) if is_foreign_array(key) else key
    if not isinstance(indices, Tensor) or indices.dtype in _MASKS:
        what = "mask" if isinstance(indices, Tensor) else type(key).__name__
        raise TypeError(
            f"an index holds integers, slices, None, '...' and a tensor of integers, "
            f"not a {what}; see select, masked_select and masked_fill"
        )
    return indices


@method
def __getitem__(input: Tensor, key: Any) -> Tensor:
    keys = key if isinstance(key, tuple) else (key,)
    keys = tuple([key if _is_basic(key) else _to_indices(key) for key in keys])
    if sum(not _is_basic(key) for key in keys) > 1:
        raise TypeError("an index holds at most one tensor or list; see gather")
    ellipses = sum(key is ... for key in keys)
    unlisted = input.dim() - len(keys) + ellipses + sum(key is None for key in keys)
    if ellipses > 1:
        raise RangeError("an index can have only one '...'")
    if unlisted < 0:
        raise RangeError(f"too many indices for a tensor with the names {input.names}")

    result, position = alias(input), 0
    # A lookup copies, so it waits until the views have cut the tensor down.
    lookup: tuple[Op, Tensor] | None = None
    for key in keys:
        if key is ...:
            position += unlisted
        elif key is None:
            order = (*range(position), WILDCARD, *range(position, result.dim()))
            result = view(op("permute", dims=order), [result])
            position += 1
        elif not _is_basic(key):
            lookup = op("lookup", dims=(position,), wrap=True), key
            position += 1
        elif not isinstance(key, slice):
            result = _select(result, position, key)
        else:
            if not (key.start is None and key.stop is None and key.step is None):
                result = _slice(result, position, key)
            position += 1
    return apply(lookup[0], [result, lookup[1]]) if lookup else result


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
            "see index_fill_, index_add_ and masked_fill_"
        )
    dtypes.check_fits(to_operand(value), input.dtype)
    __getitem__(input, key).copy_(value)


@method
def __len__(input: Tensor) -> int:
    if input.dim() == 0:
        raise TypeError("a tensor of rank 0 has no length")
    return _count(input, 0, "take the len() of")


@method
def __iter__(input: Tensor) -> Iterator[Tensor]:
    return (_select(input, 0, index) for index in range(__len__(input)))


def _to_fill(input: Tensor, value: Operand) -> object:
    operand = to_operand(value)
    dtypes.check_fits(operand, input.dtype)
    return operand


@spell(in_place=True)
def _masked_fill(input: Tensor, mask: Tensor, value: Operand) -> Tensor:
    """`value` where `mask` holds, and `input` elsewhere. Their names unify."""
    return apply(Op("masked_fill"), [input, mask, _to_fill(input, value)])


@spell(out=True)
def _masked_select(input: Tensor, mask: Tensor) -> Tensor:
    """The elements where `mask` holds, in one unnamed dim."""
    return apply(Op("masked_select"), [input, mask])


@spell(in_place=True)
def _index_fill(input: Tensor, dim: Dim, index: Tensor, value: Operand) -> Tensor:
    """`value` at the points `index` of `dim`, and `input` elsewhere."""
    fill = op("index_fill", dims=(to_dim(dim),))
    return apply(fill, [input, index, _to_fill(input, value)])
