"""Sorting."""

from __future__ import annotations

from .._core.tensor import Tensor
from .._dispatch.arguments import Dim, Size, ValuesIndices, to_dim
from .._dispatch.dispatch import apply_sized
from .._dispatch.spellings import spell
from .._ir.graph import op
from .reduction import with_indices


@spell(out=True)
def _sort(
    input: Tensor, dim: Dim = -1, descending: bool = False, *, stable: bool = False
) -> ValuesIndices:
    """The elements along `dim` in order, and their indices. NaN is the greatest.

    The sort is stable, whatever `stable` allows.
    """
    return with_indices(
        op("sort", dims=(to_dim(dim),), descending=bool(descending)), input
    )


@spell(out=True)
def _argsort(
    input: Tensor, dim: Dim = -1, descending: bool = False, *, stable: bool = False
) -> Tensor:
    """The indices of `sort`."""
    return _sort(input, dim, descending).indices


@spell(out=True)
def _topk(
    input: Tensor,
    k: Size,
    dim: Dim = -1,
    largest: bool = True,
    sorted: bool = True,
) -> ValuesIndices:
    """The first `k` of a descending `sort` or, without `largest`, an ascending one."""
    top = op("topk", dims=(to_dim(dim),), least=not largest)
    return ValuesIndices(*apply_sized(top._replace(with_indices=True), [input], "k", k))
