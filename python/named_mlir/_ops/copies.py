"""Repeating, and replacing a range."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence

from .._core.errors import NamedError
from .._core.tensor import Tensor
from .._dispatch.arguments import (
    Dim,
    Dims,
    Extents,
    Shape,
    Size,
    check_tensors,
    to_dim,
    to_dims,
    unpack_either,
)
from .._dispatch.dispatch import apply, take_parameter
from .._dispatch.spellings import method, spell
from .._ir.graph import Integers, op
from .._ir.numbers import TracedNumber
from .properties import find_dim
from .shape import _slice


def _copy(
    name: str, input: Tensor, dims: Sequence[Dim], counts: Sequence[Size]
) -> Tensor:
    extents = Extents()
    by = Integers([take_parameter(extents, count) for count in counts])
    if any(not isinstance(count, TracedNumber) and count < 0 for count in counts):
        raise NamedError(f"{name}() needs counts of 0 or more, not {list(counts)}")
    return apply(op(name, dims=tuple(dims), counts=by), [input], extents)


@method
def _repeat(
    input: Tensor,
    *counts: Size | Sequence[Size],
    repeats: Sequence[Size] | None = None,
    dims: Dims | None = None,
) -> Tensor:
    """Copies of `dims`, by default of all, laid end to end. All names stay.

    Without `dims`, further counts add unnamed dims on the left.
    """
    given = unpack_either(counts, repeats, "repeats")
    if dims is not None:
        return _copy("repeat", input, to_dims(dims) or (), given)
    if len(given) < input.dim():
        raise NamedError(
            f"repeat() needs a count for each of {input.names}, or else dims=, but "
            f"has {len(given)}"
        )
    # A dim that is not listed can be sharded, and keeps a static size.
    listed = [d for d, n in enumerate(given) if type(n) is not int or n != 1]
    input = input[(None,) * (len(given) - input.dim())]
    return _copy("repeat", input, listed, [given[dim] for dim in listed])


@spell()
def _tile(input: Tensor, *counts: Size | Shape, dims: Shape | None = None) -> Tensor:
    """`repeat`, where the counts are for the last dims, or in a dict by dim."""
    given = unpack_either(counts, dims, "dims")
    if len(given) == 1 and isinstance(given[0], Mapping):
        return _repeat(input, list(given[0].values()), dims=list(given[0]))
    return _repeat(input, [*[1] * (input.dim() - len(given)), *given])


@spell()
def _repeat_interleave(input: Tensor, repeats: Size, dim: Dim | None = None) -> Tensor:
    """Each slice of `dim`, by default each element, `repeats` times in a row."""
    if isinstance(repeats, Tensor):
        raise TypeError("repeat_interleave() takes one integer count, not a tensor")
    if dim is None:
        input, dim = input.rename(None).reshape(-1), 0
    return _copy("repeat_interleave", input, [to_dim(dim)], [repeats])


@spell()
def _slice_scatter(
    input: Tensor,
    src: Tensor,
    dim: Dim = 0,
    start: Size | None = None,
    end: Size | None = None,
    step: int = 1,
) -> Tensor:
    """A copy with `src` in place of the range `start:end:step` of `dim`."""
    check_tensors("slice_scatter", src)
    position = find_dim(input, dim)
    count = _slice(input, position, slice(start, end, step)).size(position)
    if src.dim() == input.dim():
        given = src.size(position)
        if isinstance(count, TracedNumber) or isinstance(given, TracedNumber):
            # A dynamic size is never broadcast, so `expand` checks it at run time.
            if not isinstance(given, TracedNumber):
                src, count = src.narrow(position, 0, count), given
            src = src.expand([count if d == position else -1 for d in range(src.dim())])
        elif count != given:
            raise NamedError(
                f"slice_scatter() has a source of size {given} for a range of size "
                f"{count} of {input.names[position] or position!r}"
            )
    return place_range(input, src, dim, start, step)


def place_range(
    input: Tensor, src: Tensor, dim: Dim, start: Size | None, step: int
) -> Tensor:
    """`slice_scatter` for a source of the range's size."""
    position = find_dim(input, dim)
    # The op takes a start that is inside the dim, and counts from its front.
    rest = _slice(input, position, slice(start, None)).size(position)
    extents = Extents()
    first = (
        take_parameter(extents, input.size(position) - rest)
        if start is not None
        else None
    )
    write = op("slice_scatter", dim=to_dim(dim), start=first, step=operator.index(step))
    return apply(write, [input, src], extents)
