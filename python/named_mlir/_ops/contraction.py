"""Matrix multiplication and other contractions."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from .._core import dtypes
from .._core.errors import NamedError
from .._core.names import ELLIPSIS, Name, check_name
from .._core.tensor import Tensor
from .._dispatch.arguments import Dim, Dims, Number, to_dim, to_dims, unpack
from .._dispatch.dispatch import apply, cast, infer
from .._dispatch.spellings import spell
from .._ir.graph import Attribute, Op, op
from .pointwise import is_one, scale
from .properties import find_dim

_MATMUL, _ADDMM = Op("matmul"), Op("addmm")


@spell(out=True, operator="matmul")
def _matmul(input: Tensor, other: Tensor) -> Tensor:
    """Matrix multiplication. Dims before the last two are batch dims, and unify.

    Summing over two different names is a warning.
    """
    return apply(_MATMUL, [input, other])


def _check_ranks(name: str, ranks: tuple[int, int], *operands: Tensor) -> None:
    if not all(isinstance(operand, Tensor) for operand in operands):
        raise TypeError(f"{name}() needs tensors")
    if (operands[0].dim(), operands[1].dim()) != ranks:
        raise NamedError(
            f"{name}() multiplies ranks {ranks[0]} and {ranks[1]}, but the names are "
            f"{operands[0].names} and {operands[1].names}; matmul takes any ranks"
        )


@spell(out=True)
def _mm(input: Tensor, mat2: Tensor) -> Tensor:
    """`matmul` of two matrices."""
    _check_ranks("mm", (2, 2), input, mat2)
    return _matmul(input, mat2)


@spell(out=True)
def _mv(input: Tensor, vec: Tensor) -> Tensor:
    """`matmul` of a matrix and a vector."""
    _check_ranks("mv", (2, 1), input, vec)
    return _matmul(input, vec)


@spell(out=True)
def _dot(input: Tensor, tensor: Tensor) -> Tensor:
    """`matmul` of two vectors."""
    _check_ranks("dot", (1, 1), input, tensor)
    return _matmul(input, tensor)


def _check_batches(name: str, left: Tensor, right: Tensor) -> None:
    _check_ranks(name, (3, 3), left, right)
    sizes = left._type.shape[0], right._type.shape[0]
    if sizes.count(1) == 1:
        (product,) = infer(_MATMUL, [left, right])
        raise NamedError(
            f"{name}() needs equal batch sizes, but {product.type.names[0] or 0!r} has "
            f"{sizes[0] or '?'} and {sizes[1] or '?'}; matmul broadcasts size 1"
        )


@spell(out=True)
def _bmm(input: Tensor, mat2: Tensor) -> Tensor:
    """`matmul` of two batches of matrices, of equal size."""
    _check_batches("bmm", input, mat2)
    return _matmul(input, mat2)


@spell("ger", out=True)
def _outer(input: Tensor, vec2: Tensor) -> Tensor:
    """The product of each element of a vector with each of another."""
    _check_ranks("outer", (1, 1), input, vec2)
    if input.dtype == vec2.dtype == dtypes.bool:
        return cast(_outer(cast(input, dtypes.uint8), vec2), dtypes.bool)
    return _einsum("i,j->ij", input, vec2)


def add_matmul(
    input: Tensor, left: Tensor, right: Tensor, beta: Number = 1, alpha: Number = 1
) -> Tensor:
    ignores_input = isinstance(beta, int | float) and beta == 0
    fused = op("addmm", beta=0.0) if ignores_input else _ADDMM
    if is_one(alpha) and (ignores_input or is_one(beta)):
        return apply(fused, [input, left, right])

    # As attributes, the factors would cost a compilation for each of their values.
    infer(fused, [input, left, right])
    product = scale(_matmul(left, right), alpha, input.dtype)
    if ignores_input:
        return product.expand_as(input.expand_as(product))
    return scale(input, beta, input.dtype).expand_as(product).add(product)


@spell(out=True, in_place=True)
def _addmm(
    input: Tensor, mat1: Tensor, mat2: Tensor, *, beta: Number = 1, alpha: Number = 1
) -> Tensor:
    """`beta * input + alpha * mm(mat1, mat2)`."""
    _check_ranks("addmm", (2, 2), mat1, mat2)
    return add_matmul(input, mat1, mat2, beta, alpha)


@spell(out=True, in_place=True)
def _addmv(
    input: Tensor, mat: Tensor, vec: Tensor, *, beta: Number = 1, alpha: Number = 1
) -> Tensor:
    """`beta * input + alpha * mv(mat, vec)`."""
    _check_ranks("addmv", (2, 1), mat, vec)
    return add_matmul(input, mat, vec, beta, alpha)


@spell(out=True, in_place=True)
def _baddbmm(
    input: Tensor,
    batch1: Tensor,
    batch2: Tensor,
    *,
    beta: Number = 1,
    alpha: Number = 1,
) -> Tensor:
    """`beta * input + alpha * bmm(batch1, batch2)`."""
    _check_batches("baddbmm", batch1, batch2)
    return add_matmul(input, batch1, batch2, beta, alpha)


_COMPUTE_MODES: dict[str, dict[str, bool]] = {
    "use_mm_for_euclid_dist_if_necessary": {},
    "use_mm_for_euclid_dist": {"by_product": True},
    "donot_use_mm_for_euclid_dist": {"by_differences": True},
}


@spell(method=False)
def _cdist(
    x1: Tensor,
    x2: Tensor,
    p: float = 2.0,
    compute_mode: str = "use_mm_for_euclid_dist_if_necessary",
) -> Tensor:
    """The distance in the `p`-norm between each row of `x1` and each row of `x2`."""
    if compute_mode not in _COMPUTE_MODES:
        raise NamedError(f"compute_mode must be one of {tuple(_COMPUTE_MODES)}")
    return apply(op("cdist", p=float(p), **_COMPUTE_MODES[compute_mode]), [x1, x2])


@spell(method=False)
def _pdist(
    input: Tensor, p: float = 2.0, *, dim: Dim = -1, name: Name = None
) -> Tensor:
    """The `p`-norm along `dim` of the difference of each pair of a matrix's vectors.

    The pairs are called `name`, and are in the order of `cdist`'s upper triangle.
    """
    distances = op("pdist", p=float(p), into=check_name(name))
    return apply(distances, [input.movedim(dim, -1)])


@spell()
def _contract(
    input: Tensor, other: Tensor, over: str | Sequence[str] | Mapping[str, str]
) -> Tensor:
    """Multiplies two fully named tensors, and sums `over` some names.

    A dict pairs names of `input` with names of `other`. Remaining names that both have
    are batch dims. The result has the rest of `input`, then the new dims of `other`.
    """
    pairs: tuple[Attribute, ...]
    if isinstance(over, Mapping):
        pairs = tuple([(to_dim(left), to_dim(right)) for left, right in over.items()])
    else:
        pairs = to_dims(over) or ()
    return apply(op("contract", over=pairs), [input, other])


def _broadcast(input: Tensor, dim: Dim, other: Tensor, partner: Dim) -> Tensor:
    """`input`, where `dim` has the size of `partner` if its own is 1."""
    position = find_dim(input, dim)
    if input._type.shape[position] != 1:
        return input
    size = other.shape[find_dim(other, partner)]
    return input.expand([size if d == position else -1 for d in range(input.dim())])


@spell(method=False, out=True)
def _tensordot(a: Tensor, b: Tensor, dims: int | Sequence[Dims] | Tensor = 2) -> Tensor:
    """Multiplies, and sums over `dims`: a list for each operand, or a number.

    A number pairs that many last dims of `a` with the first of `b`. Paired names may
    differ, and there are no batch dims.
    """
    if not isinstance(b, Tensor):
        raise TypeError("tensordot() needs tensors")
    given: Any = dims
    if isinstance(dims, Tensor):
        given = dims.item() if dims.numel() == 1 else dims.tolist()
    if not isinstance(given, Sequence):
        if not 0 <= operator.index(given) <= min(a.dim(), b.dim()):
            raise NamedError(
                f"tensordot() cannot sum over {given} dims of {a.names} and {b.names}"
            )
        given = [*range(-given, 0)], [*range(given)]
    lists = [to_dims(entry) or () for entry in given]
    if isinstance(given, str) or len(lists) != 2 or len(lists[0]) != len(lists[1]):
        raise NamedError(f"tensordot() needs two lists of one length, not {dims!r}")
    pairs = tuple(zip(*lists, strict=True))
    for left, right in pairs:
        with suppress(NamedError):  # The op reports a missing dim better.
            a, b = _broadcast(a, left, b, right), _broadcast(b, right, a, left)
    return apply(op("tensordot", over=pairs), [a, b])


_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"


def _to_word(subscripts: Sequence[Any]) -> str:
    for subscript in subscripts:
        if subscript is not ... and not 0 <= operator.index(subscript) < len(_LETTERS):
            raise NamedError(f"a subscript is from 0 to 51 or '...', not {subscript}")
    return "".join(ELLIPSIS if x is ... else _LETTERS[x] for x in subscripts)


@spell(method=False)
def _einsum(*args: Any) -> Tensor:
    """Multiplies and sums as an equation says. Dims under one letter match.

    Takes `equation, *operands`, or each operand followed by a list of subscripts, and
    then perhaps the result's.
    """
    if len(args) < 2:
        raise TypeError("einsum() needs an equation and at least one operand")
    if isinstance(args[0], str):
        equation, operands = args[0], unpack(args[1:])
    else:
        equation, operands = ",".join(map(_to_word, args[1::2])), args[:-1:2]
        equation += "->" + _to_word(args[-1]) if len(args) % 2 else ""
    if not all(isinstance(operand, Tensor) for operand in operands):
        raise TypeError("einsum() needs tensors")
    return apply(op("einsum", equation=equation), operands)
