"""Matmul and other contractions."""

from __future__ import annotations

import itertools
from string import ascii_letters
from typing import Any

from .importer import Importer, Shape, UnsupportedError, Value, converts


@converts("bmm dot mm mv")
def matmul(g: Importer, x: Value, **other: Value) -> Value:
    (right,) = other.values()
    return g.op("matmul", x, right)


@converts("addmm addmv baddbmm")
def addmm(
    g: Importer, x: Value, beta: float = 1, alpha: float = 1, **factors: Value
) -> Value:
    left, right = factors.values()
    if "f" not in x.element:
        beta, alpha = int(beta), int(alpha)
    scales = {"beta": beta, "alpha": alpha}
    given: Any = {key: float(value) for key, value in scales.items() if value != 1}
    return g.op("addmm", x, left, right, **given)


@converts("_cdist_forward _euclidean_dist")
def cdist(
    g: Importer, x1: Value, x2: Value, p: float = 2, compute_mode: int | None = None
) -> Value:
    return g.op("cdist", x1, x2, p=float(p), by_differences=compute_mode == 2)


@converts("_pdist_forward")
def pdist(g: Importer, x: Value, p: float = 2) -> Value:
    return g.op("pdist", x, p=float(p))


@converts("_trilinear")
def trilinear(g: Importer, sumdim: Shape, unroll_dim: int = 1, **rest: Any) -> Value:
    """Each `expandN` lists the dims that the factor `iN` lacks."""
    rank = rest["i1"].rank + len(rest["expand1"])

    def spell(without: Shape) -> str:
        lacks = {dim % rank for dim in without}
        return "".join(ascii_letters[dim] for dim in range(rank) if dim not in lacks)

    words = ",".join(spell(rest[f"expand{n}"]) for n in "123")
    factors = [rest[f"i{n}"] for n in "123"]
    return g.op("einsum", *factors, equation=f"{words}->{spell(sumdim)}")


@converts("addbmm", for_check=False)
def addbmm(
    g: Importer,
    x: Value,
    batch1: Value,
    batch2: Value,
    beta: float = 1,
    alpha: float = 1,
) -> Value:
    (count, rows, inner), columns = batch1.shape, batch2.shape[2]
    left = g.reshape(g.permute(batch1, (1, 0, 2)), (rows, count * inner))
    right = g.reshape(batch2, (count * inner, columns))
    return addmm(g, x, beta, alpha, left=left, right=right)


@converts("_grouped_mm")
def grouped_matmul(
    g: Importer, x: Value, mat2: Value, offs: Value | None = None
) -> Value:
    """`offs` has the end of each group, along the dim that a matrix shares out.

    That is the rows of `x`, the columns of `mat2`, or if both are matrices the dim
    between them. What lies past the last group gives zeros.
    """
    if not offs:
        return g.op("matmul", x, mat2)
    if not g.sizes:
        raise UnsupportedError("groups of unknown sizes")
    ends: list[Any] = [
        g.sizes.read(g.op("select", offs, dim=0, index=group).id, offs.element)
        for group in range(offs.shape[0])
    ]
    products = []
    for group, (start, end) in enumerate(itertools.pairwise([0, *ends])):
        left, right = [
            g.op("select", own, dim=0, index=group)
            if own.rank == 3
            else g.narrow(own, dim, start, end - start)
            for own, dim in ((x, int(mat2.rank == 2)), (mat2, int(x.rank == 3)))
        ]
        products.append(g.op("matmul", left, right))
    if x.rank == mat2.rank:
        return g.op("stack", *products, dim=0)
    dim = int(x.rank == 3)
    shape = [*g.out.shape]
    shape[dim] -= ends[-1]
    return g.op(
        "cat", *products, g.full(0, g.out._replace(shape=tuple(shape))), dims=(dim,)
    )


@converts("transformers::grouped_mm_fallback", for_check=False)
def grouped_experts(g: Importer, x: Value, weight: Value, offs: Value) -> Value:
    """What transformers calls where `_grouped_mm` lacks the element type."""
    return grouped_matmul(g, x, weight, offs)


@converts("transformers::grouped_mm_fallback_backward", for_check=False)
def grouped_experts_backward(
    g: Importer, x: Value, weight: Value, offs: Value, grad_output: Value
) -> list[Value]:
    return [
        grouped_matmul(g, grad_output, g.permute(weight, (0, 2, 1)), offs),
        grouped_matmul(g, g.permute(x, (1, 0)), grad_output, offs),
    ]
