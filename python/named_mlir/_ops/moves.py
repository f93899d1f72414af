"""Moving and adding dims, and moving elements along them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._core.errors import NamedError
from .._core.tensor import Tensor
from .._dispatch.arguments import (
    Dim,
    Dims,
    Extents,
    Name,
    Size,
    check_name,
    to_dim,
    to_dims,
    unpack_either,
)
from .._dispatch.dispatch import apply, become, get_mode, infer, take_parameter, view
from .._dispatch.spellings import attribute, method, spell
from .._ir.graph import Integers, op
from .shape import _cat, check_tensors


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
    check_tensors("stack", tensors)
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
    extents = Extents()
    wanted = Integers(map(extents.take, unpack_either(sizes, shape, "shape")))
    return view(op("reshape", sizes=wanted), [input], extents)


@method
def _view(
    input: Tensor, *sizes: Size | Sequence[Size], size: Sequence[Size] | None = None
) -> Tensor:
    """`reshape`, but an error where that would copy."""
    result = _reshape(input, shape=unpack_either(sizes, size, "size"))
    if not get_mode().trace and result.data_ptr() != input.data_ptr():
        raise NamedError(
            f"view() cannot give the sizes {result.shape} to a tensor with the sizes "
            f"{input.shape} and the strides {input.stride()}; reshape() would copy it"
        )
    return result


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
