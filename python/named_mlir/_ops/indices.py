"""Converts the lists, arrays and masks that index a tensor to tensors of positions."""

from __future__ import annotations

from typing import Any

from .._core import dtypes
from .._core.errors import RangeError
from .._core.exchange import is_foreign_array
from .._core.tensor import Tensor
from .._dispatch.dispatch import apply, infer, to_operand, view
from .._ir.graph import Op
from .creation import _arange, _tensor, empty_like_dims

_SELECT = Op("masked_select").called("indexing", "the indexed dims", "the mask")
_FIT = Op("expand_as").called("indexing", "the mask", "the indexed dims")


def to_index(key: object) -> Tensor:
    if isinstance(key, list | range):
        key = _tensor(key, dtype=None if key else dtypes.int64)
    index = to_operand(key) if is_foreign_array(key) else key
    if not isinstance(index, Tensor):
        raise TypeError(
            "an index holds integers, slices, None, '...', masks and tensors of "
            f"integers, not a {type(key).__name__}"
        )
    if index.dtype is dtypes.uint8:
        raise TypeError("an index of uint8 is ambiguous; convert it to bool or int64")
    return index


def is_mask(key: object) -> bool:
    return isinstance(key, Tensor) and key.dtype is dtypes.bool


def count_dims(key: Any) -> int:
    """How many dims an integer, a slice or a tensor indexes."""
    return key.dim() if is_mask(key) else 1


def _make_positions(input: Tensor, dim: int, rank: int) -> list[Tensor]:
    """For each of `rank` dims from `dim` on, its positions, with all their names."""
    names, positions = input.names[dim : dim + rank], []
    for own in range(rank):
        counted = _arange(input.size(dim + own), device=input.device)
        key = [slice(None) if other == own else None for other in range(rank)]
        positions.append(counted[tuple(key)].rename(*names))
        positions[-1]._origins = input._origins[dim : dim + rank]
    return positions


def fit_mask(input: Tensor, dim: int, mask: Tensor) -> Tensor:
    """`mask`, checked against the dims of `input` from `dim` on, and with their names.

    Unlike that of `masked_select`, it is never broadcast.
    """
    covered = slice(dim, dim + mask.dim())
    model = empty_like_dims(input, covered)
    infer(_SELECT, [model, mask])
    shapes = input._type.shape[covered], mask._type.shape
    for position, sizes in enumerate(zip(*shapes, strict=True), dim):
        if None not in sizes and sizes[0] != sizes[1]:
            raise RangeError(
                f"indexing has a mask of size {sizes[1]} for "
                f"{input.names[position] or position!r}, whose size is {sizes[0]}"
            )
    return view(_FIT, [mask, model])


def resolve_masks(input: Tensor, indices: dict[int, Tensor]) -> dict[int, Tensor]:
    """Replaces each mask by the positions where it holds, a vector for each dim.

    A lone mask of rank 1 filters its dim, which keeps its name, as in a slice.
    """
    resolved, is_lone = {}, sum(map(is_mask, indices.values())) == 1
    for dim, index in indices.items():
        if not is_mask(index):
            resolved[dim] = index
            continue
        mask = fit_mask(input, dim, index)
        for own, positions in enumerate(_make_positions(input, dim, mask.dim()), dim):
            resolved[own] = apply(_SELECT, [positions, mask])
        if is_lone and mask.dim() == 1:
            resolved[dim] = resolved[dim].rename(*mask.names)
            resolved[dim]._origins = mask._origins
    return resolved
