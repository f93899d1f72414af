"""Products."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from .._arguments import Number, to_dim, to_dims
from .._dispatch import apply, infer
from .._errors import NamedError
from .._graph import Attribute, Op, op
from .._spellings import spell
from .._tensor import Tensor
from .pointwise import is_one, scale

_MATMUL, _ADDMM = Op("matmul"), Op("addmm")


@spell(out=True, operator="matmul")
def _matmul(input: Tensor, other: Tensor) -> Tensor:
    """Matrix product. Dims before the last two are batch dims, and unify.

    Summing over two different names is a warning.
    """
    return apply(_MATMUL, [input, other])


def _check_ranks(name: str, ranks: tuple[int, int], *factors: Tensor) -> None:
    if not all(isinstance(factor, Tensor) for factor in factors):
        raise TypeError(f"{name}() needs tensors")
    if (factors[0].dim(), factors[1].dim()) != ranks:
        raise NamedError(
            f"{name}() multiplies ranks {ranks[0]} and {ranks[1]}, but the names are "
            f"{factors[0].names} and {factors[1].names}; matmul takes any ranks"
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


@spell(out=True)
def _bmm(input: Tensor, mat2: Tensor) -> Tensor:
    """`matmul` of two batches of matrices, of equal size."""
    _check_ranks("bmm", (3, 3), input, mat2)
    sizes = input._type.shape[0], mat2._type.shape[0]
    if sizes.count(1) == 1:
        (product,) = infer(_MATMUL, [input, mat2])
        raise NamedError(
            f"bmm() needs equal batch sizes, but {product.type.names[0] or 0!r} has "
            f"{sizes[0] or '?'} and {sizes[1] or '?'}; matmul stretches size 1"
        )
    return _matmul(input, mat2)


def add_product(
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
    return add_product(input, mat1, mat2, beta, alpha)


@spell(out=True, in_place=True)
def _addmv(
    input: Tensor, mat: Tensor, vec: Tensor, *, beta: Number = 1, alpha: Number = 1
) -> Tensor:
    """`beta * input + alpha * mv(mat, vec)`."""
    _check_ranks("addmv", (2, 1), mat, vec)
    return add_product(input, mat, vec, beta, alpha)


_COMPUTE_MODES = (
    "use_mm_for_euclid_dist_if_necessary",
    "use_mm_for_euclid_dist",
    "donot_use_mm_for_euclid_dist",
)


@spell(method=False)
def _cdist(
    x1: Tensor, x2: Tensor, p: float = 2.0, compute_mode: str = _COMPUTE_MODES[0]
) -> Tensor:
    """The distance in the `p`-norm between each row of `x1` and each row of `x2`.

    It is computed from the differences, whatever `compute_mode` allows.
    """
    if compute_mode not in _COMPUTE_MODES:
        raise NamedError(f"compute_mode must be one of {_COMPUTE_MODES}")
    return apply(op("cdist", p=float(p)), [x1, x2])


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
