"""Merging, splitting, stretching and joining dims."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Mapping, Sequence
from typing import Any

from .._core.errors import NamedError, TracingError
from .._core.exchange import from_array
from .._core.tensor import Tensor, get_array, make_tensor
from .._dispatch.arguments import (
    ELLIPSIS,
    WILDCARD,
    Dim,
    Dims,
    Extents,
    Name,
    Size,
    to_dim,
    to_dims,
    to_name,
    unpack,
    unpack_either,
)
from .._dispatch.dispatch import (
    ASSIGN,
    alias,
    apply,
    become,
    cast,
    get_mode,
    infer,
    view,
)
from .._dispatch.spellings import FUNCTIONS, method, spell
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
    """A view with dims of size 1 stretched, and unnamed ones added on the left.

    -1 keeps a size.
    """
    extents = Extents()
    given = unpack_either(sizes, size, "size") if sizes or size is not None else ()
    wanted = Integers(map(extents.take, given))
    return view(op("expand", sizes=wanted), [input], extents)


@method
def _expand_as(input: Tensor, other: Tensor) -> Tensor:
    """A view stretched to the sizes of `other`. Their names unify."""
    return view(Op("expand_as"), [input, other])


def _resized(input: Tensor, sizes: Sequence[Size]) -> Tensor:
    if any(isinstance(size, TracedNumber) for size in (*sizes, *input.shape)):
        is_same = len(sizes) == input.dim() and all(
            a is b or (type(a) is type(b) is int and a == b)
            for a, b in zip(sizes, input.shape, strict=True)
        )
        if is_same:
            return input
        if 0 not in input._type.shape or input.has_names():
            raise TracingError(
                "cannot resize a tensor from or to a dynamic size, which is not known "
                "until the compiled function runs"
            )
    elif tuple(sizes) == input.shape:
        return input
    if input.has_names():
        raise NamedError(
            f"cannot resize a named tensor, {input.names}, from {input.shape} to "
            f"{tuple(sizes)}; drop its names with rename(None) first"
        )
    if 0 in input._type.shape:
        return FUNCTIONS["empty"](sizes, dtype=input.dtype, device=input.device)  # type: ignore[no-any-return]
    if get_mode().trace:
        raise TracingError("under named_mlir.jit, only an empty tensor can be resized")
    array, shape = (
        get_array(input, "resize a tensor"),
        [operator.index(x) for x in sizes],
    )
    if min(shape, default=0) < 0:
        raise NamedError(f"sizes cannot be negative, as in {tuple(shape)}")
    if not array.is_contiguous or math.prod(shape) > input.numel():
        raise NamedError(
            f"cannot resize a tensor from {input.shape} to {tuple(shape)}: unless it "
            "is empty, it must be contiguous and not grow, since new memory would part "
            "it from its views"
        )
    strides = [math.prod(shape[dim + 1 :]) for dim in range(len(shape))]
    return from_array(array.view(shape, strides, 0))


@method
def _resize_(input: Tensor, *sizes: Size | Sequence[Size]) -> Tensor:
    """Changes the sizes of an unnamed tensor, which keeps its first elements.

    Only an empty tensor can grow. A named tensor must have these sizes already.
    """
    resized = _resized(input, unpack(sizes))
    return input if resized is input else become(input, resized)


@spell()
def _resize_as_(input: Tensor, other: Tensor) -> Tensor:
    """`resize_` to the sizes of `other`, whose names it takes by the rule of `out=`."""
    if not isinstance(other, Tensor):
        raise TypeError(f"resize_as_() needs a tensor, not {type(other).__name__}")
    resized = _resized(input, other.shape)
    model = other._type._replace(dtype=input.dtype)
    infer(ASSIGN, [resized, make_tensor(model, other._data, other._origins)])
    if resized.names != other.names:
        resized = resized.rename(*other.names)
    return input if resized is input else become(input, resized)


@spell(method=False)
def _broadcast_tensors(*tensors: Tensor) -> tuple[Tensor, ...]:
    """Views of all, stretched to the same sizes and with their names unified."""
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


def check_tensors(function: str, tensors: object) -> None:
    if not isinstance(tensors, tuple | list) or not all(
        isinstance(tensor, Tensor) for tensor in tensors
    ):
        raise TypeError(f"{function}() needs a list or a tuple of tensors")


@spell("concat", "concatenate", method=False, out=True)
def _cat(tensors: Sequence[Tensor], dim: Dim = 0) -> Tensor:
    """Joins tensors along `dim`. All their names unify."""
    check_tensors("cat", tensors)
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
