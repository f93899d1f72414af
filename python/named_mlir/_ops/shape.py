"""Reshaping, broadcasting, slicing and joining."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any

from .._core.errors import NamedError, TracingError
from .._core.exchange import is_foreign_array, to_values
from .._core.names import ELLIPSIS, WILDCARD, Name, check_name, to_name
from .._core.tensor import Tensor, get_array
from .._dispatch.arguments import (
    Dim,
    Dims,
    Extents,
    Size,
    check_tensors,
    to_dim,
    to_dims,
    unpack_either,
)
from .._dispatch.dispatch import (
    alias,
    apply,
    become,
    cast,
    get_mode,
    infer,
    take_parameter,
    view,
)
from .._dispatch.spellings import attribute, method, spell
from .._ir.graph import Integers, Op, op
from .._ir.numbers import TracedNumber
from .properties import find_dim

_UNSET: Any = object()


@spell()
def _flatten(
    input: Tensor,
    start_dim: Dims = 0,
    end_dim: Dim | None = -1,
    out_dim: Name = _UNSET,
    *,
    dims: Sequence[Dim] | None = None,
) -> Tensor:
    """Merges adjacent dims into one called `out_dim`.

    Takes the first and the last, or a list of all: `flatten(["H", "W"], "F")`. The
    result is a view unless the strides of `input` call for a copy.
    """
    if isinstance(start_dim, tuple | list):
        dims = start_dim
        if out_dim is _UNSET and end_dim != -1:
            out_dim = end_dim  # type: ignore[assignment]
    if dims is not None:
        listed = tuple(map(to_dim, dims))
    elif input.dim() == 0:
        listed = (to_dim(start_dim), to_dim(end_dim))
    else:
        listed = (to_dim(start_dim), ELLIPSIS, to_dim(end_dim))
        if out_dim is _UNSET and find_dim(input, listed[0]) == find_dim(
            input, listed[2]
        ):
            return alias(input)
    into = WILDCARD if out_dim is _UNSET else to_name(out_dim)
    return view(op("flatten", dims=listed, into=into), [input])


@spell()
def _unflatten(
    input: Tensor,
    dim: Dim,
    sizes: Sequence[Size | tuple[Name, Size]] | Mapping[str, Size],
) -> Tensor:
    """A view with `dim` split by `(name, size)` pairs or a dict. One size may be -1.

    A size without a name gives an unnamed dim.
    """
    names, parts, extents = [], [], Extents()
    for part in sizes.items() if isinstance(sizes, Mapping) else sizes:
        if isinstance(part, tuple | list) and len(part) != 2:
            raise TypeError(f"unflatten() takes (name, size) pairs, not {part!r}")
        name, size = part if isinstance(part, tuple | list) else (None, part)
        names.append(to_name(name))
        parts.append(extents.take(size))
    split = op("unflatten", dim=to_dim(dim), names=tuple(names), sizes=Integers(parts))
    return view(split, [input], extents)


@spell()
def _squeeze(input: Tensor, dim: Dims | None = None, *more: Dim) -> Tensor:
    """A view without those of `dim`, by default of all dims, that have size 1."""
    listed = (dim, *more) if more else dim
    dims = None if listed is None else to_dims(listed) or ()
    return view(op("squeeze", dims=dims), [input])


@method
def _squeeze_(input: Tensor, dim: Dims | None = None, *more: Dim) -> Tensor:
    """`squeeze`, of the tensor itself."""
    return become(input, _squeeze(input, dim, *more))


@method
def _expand(
    input: Tensor, *sizes: Size | Sequence[Size], size: Sequence[Size] | None = None
) -> Tensor:
    """A view with dims of size 1 broadcast, and unnamed ones added on the left.

    -1 keeps a size.
    """
    extents = Extents()
    given = unpack_either(sizes, size, "size") if sizes or size is not None else ()
    wanted = Integers(map(extents.take, given))
    return view(op("expand", sizes=wanted), [input], extents)


@method
def _expand_as(input: Tensor, other: Tensor) -> Tensor:
    """A view broadcast to the sizes of `other`. Their names unify."""
    return view(Op("expand_as"), [input, other])


@spell(method=False)
def _broadcast_tensors(*tensors: Tensor) -> tuple[Tensor, ...]:
    """Views of all, broadcast to the same sizes and with their names unified."""
    models = list(itertools.accumulate(tensors, Tensor.logical_or))
    return tuple([_expand_as(tensor, models[-1]) for tensor in tensors])


@spell()
def _diagonal(
    input: Tensor,
    offset: int = 0,
    dim1: Dim = 0,
    dim2: Dim = 1,
    *,
    outdim: Name = None,
) -> Tensor:
    """A view with two dims replaced by their diagonal, last and called `outdim`."""
    dims, into = (to_dim(dim1), to_dim(dim2)), to_name(outdim)
    return view(
        op("diagonal", dims=dims, offset=Extents().take(offset), into=into), [input]
    )


def _check_list(function: str, tensors: object) -> None:
    if not isinstance(tensors, tuple | list) or not all(
        isinstance(tensor, Tensor) for tensor in tensors
    ):
        raise TypeError(f"{function}() needs a list or a tuple of tensors")


@spell("concat", "concatenate", method=False, out=True)
def _cat(tensors: Sequence[Tensor], dim: Dim = 0) -> Tensor:
    """Joins tensors along `dim`. All their names unify."""
    _check_list("cat", tensors)
    join = op("cat", dims=(to_dim(dim),))
    if get_mode().trace:
        return apply(join, tensors)

    # A kernel would serve only one number of operands, so this copies each into place.
    (output,) = infer(join, tensors)
    unnamed = output.type._replace(names=(None,) * len(output.type.names))
    result = output.wrap(
        get_array(apply(Op("empty", result=unnamed), []), "join"), tensors
    )
    memory, position, start = get_array(result, "join"), find_dim(result, dim), 0
    for tensor in tensors:
        piece = get_array(cast(tensor, result.dtype), "join a tensor")
        if 0 not in piece.shape:
            offset = start * memory.strides[position]
            memory.view(piece.shape, memory.strides, offset).assign(piece)
        start += piece.shape[position]
    return result


def _listed(items: Any) -> Sequence[Any]:
    return items if isinstance(items, tuple | list) else (items,)


@spell("moveaxis")
def _movedim(input: Tensor, source: Dims, destination: Dims) -> Tensor:
    """A view with the dims `source` moved, and the others in their order.

    A name as a destination means that dim's position before the move.
    """
    dims = tuple(map(to_dim, _listed(source)))
    destinations = tuple(map(to_dim, _listed(destination)))
    return view(op("movedim", dims=dims, destinations=destinations), [input])


@attribute
def _T(input: Tensor) -> Tensor:
    """A view with the dims in reverse order; of a matrix, its transpose."""
    return input.permute(tuple(reversed(range(input.dim()))))


@spell(method=False)
def _align_tensors(*tensors: Tensor, outer: bool = False) -> tuple[Tensor, ...]:
    """Views of fully named tensors in the order of the first that has every name.

    If none has, `outer` orders the names by their first appearance.
    """
    return tuple(
        [
            view(
                op("align_tensors", place=place or None, outer=bool(outer)),
                [tensor, *tensors[:place], *tensors[place + 1 :]],
            )
            for place, tensor in enumerate(tensors)
        ]
    )


@spell()
def _unsqueeze(input: Tensor, dim: Dim, *, name: Name = None) -> Tensor:
    """A view with a dim of size 1, called `name`, at a position or before a name."""
    return view(op("unsqueeze", dim=to_dim(dim), into=check_name(name)), [input])


@method
def _unsqueeze_(input: Tensor, dim: Dim, *, name: Name = None) -> Tensor:
    """`unsqueeze`, of the tensor itself."""
    return become(input, _unsqueeze(input, dim, name=name))


@spell(method=False, out=True)
def _stack(tensors: Sequence[Tensor], dim: Dim = 0, *, name: Name = None) -> Tensor:
    """Joins tensors of one shape along a new dim called `name`. Their names unify."""
    _check_list("stack", tensors)
    dim = to_dim(dim)
    join = op("stack", dim=dim, into=check_name(name))
    if get_mode().trace:
        return apply(join, tensors)

    # As for `cat`, a kernel would serve only one number of operands.
    (output,) = infer(join, tensors)
    position = output.type.names.index(dim) - 1 if isinstance(dim, str) else dim
    return _cat([_unsqueeze(x, position, name=name) for x in tensors], position)


@spell()
def _reshape(
    input: Tensor, *sizes: Size | Sequence[Size], shape: Sequence[Size] | None = None
) -> Tensor:
    """The elements of a tensor with no name, under other sizes. One may be -1.

    The result is a view unless the strides of `input` call for a copy.
    """
    return _give_sizes(input, unpack_either(sizes, shape, "shape"), never_copies=False)


def _give_sizes(input: Tensor, sizes: Sequence[Size], never_copies: bool) -> Tensor:
    extents = Extents()
    wanted = Integers(map(extents.take, sizes))
    return view(op("reshape", sizes=wanted), [input], extents, never_copies)


@method
def _view(
    input: Tensor, *sizes: Size | Sequence[Size], size: Sequence[Size] | None = None
) -> Tensor:
    """`reshape`, but an error where that would copy."""
    result = _give_sizes(input, unpack_either(sizes, size, "size"), never_copies=True)
    if not get_mode().trace and result.data_ptr() != input.data_ptr():
        raise NamedError(
            f"view() cannot give the sizes {result.shape} to a tensor with the sizes "
            f"{input.shape} and the strides {input.stride()}; reshape() would copy it"
        )
    return result


@method
def _reshape_as(input: Tensor, other: Tensor) -> Tensor:
    """`reshape` to the sizes of `other`, whose names the result takes."""
    check_tensors("reshape_as", other)
    return _reshape(input, shape=other.shape).refine_names(*other.names)


@method
def _view_as(input: Tensor, other: Tensor) -> Tensor:
    """`view` with the sizes of `other`, whose names the result takes."""
    check_tensors("view_as", other)
    return _view(input, size=other.shape).refine_names(*other.names)


@spell()
def _flip(input: Tensor, *listed: Dims, dims: Dims | None = None) -> Tensor:
    """A copy with the order along `dims` reversed."""
    over = tuple(map(to_dim, unpack_either(listed, dims, "dims")))
    return apply(op("flip", dims=over), [input])


@spell()
def _roll(
    input: Tensor, shifts: Size | Sequence[Size], dims: Dims | None = None
) -> Tensor:
    """A copy shifted toward the end of each of `dims`, wrapping around.

    Without `dims`, one shift moves all elements in row-major order.
    """
    extents = Extents()
    by = Integers([take_parameter(extents, shift) for shift in _listed(shifts)])
    return apply(op("roll", dims=to_dims(dims), shifts=by), [input], extents)


def _triangle(name: str, input: Tensor, diagonal: Size) -> Tensor:
    extents = Extents()
    triangle = op(name, diagonal=take_parameter(extents, diagonal))
    return apply(triangle, [input], extents)


@spell(out=True, in_place=True)
def _tril(input: Tensor, diagonal: Size = 0) -> Tensor:
    """0 above a diagonal of the last two dims. Positive ones lie above the main one."""
    return _triangle("tril", input, diagonal)


@spell(out=True, in_place=True)
def _triu(input: Tensor, diagonal: Size = 0) -> Tensor:
    """0 below a diagonal of the last two dims."""
    return _triangle("triu", input, diagonal)


@spell()
def _select(input: Tensor, dim: Dim, index: Size) -> Tensor:
    """A view of the slice at `index` of `dim`, without that dim."""
    extents = Extents()
    point = op("select", dim=to_dim(dim), index=extents.take(index))
    return view(point, [input], extents)


@spell()
def _narrow(input: Tensor, dim: Dim, start: Size, length: Size) -> Tensor:
    """A view of `length` slices of `dim`, from `start` on."""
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


def count_static(input: Tensor, dim: Dim, purpose: str) -> int:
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
    """A view of each slice of `dim`."""
    return tuple(
        [_select(input, dim, i) for i in range(count_static(input, dim, "unbind"))]
    )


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
        total, step = count_static(input, dim, "split"), operator.index(sizes)
        if step < (total > 0):
            raise NamedError(f"split() needs a size of 1 or more, not {step}")
        sizes = [min(step, total - i) for i in range(0, total, step or 1)] or [0]

    position = find_dim(input, dim)
    name = input.names[position] or position
    starts: list[Size] = [0, *accumulate(sizes)]
    end = starts.pop()
    if isinstance(end, TracedNumber) or input._type.shape[position] is None:
        # A dynamic size is never broadcast, so this checks it at run time.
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
    total = count_static(input, dim, "chunk")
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
        total, count = count_static(input, dim, "split"), operator.index(cuts)
        if count < 1:
            raise NamedError(f"tensor_split() needs 1 or more sections, not {count}")
        size, longer = divmod(total, count)
        cuts = [i * size + min(i, longer) for i in range(1, count)]
    bounds = pairwise([None, *cuts, None])
    return tuple([_slice(input, dim, slice(start, stop)) for start, stop in bounds])
