"""Under `jit`: the value of a tensor after a write into one of its views."""

from __future__ import annotations

from typing import Any

from .._core import dtypes
from .._core.names import WILDCARD
from .._core.tensor import Tensor
from .._dispatch.dispatch import apply, cast, view
from .._ir.graph import op
from .._ir.layouts import Step, find_sources
from .._ir.writes import INVERSES
from .copies import place_range
from .creation import _arange
from .properties import find_dim


def _put_point(step: Step, whole: Tensor, part: Tensor) -> Tensor:
    given = step.get_attributes()
    dim, index = find_dim(whole, given["dim"]), given["index"]
    if isinstance(index, int) and index < 0 and (size := whole._type.shape[dim]):
        index += size
    if isinstance(index, int) and index >= 0:
        part = part.unsqueeze(dim, name=whole.names[dim])
        return apply(op("slice_scatter", dim=dim, start=index), [whole, part])
    return apply(op("index_put", dims=(dim,)), [whole, part, cast(index, dtypes.int64)])


def _put_range(step: Step, whole: Tensor, part: Tensor) -> Tensor:
    given = step.get_attributes()
    dim = find_dim(whole, given["dim"])
    return place_range(whole, part, dim, given.get("start"), given.get("step", 1))


def _put_diagonal(step: Step, whole: Tensor, part: Tensor) -> Tensor:
    given = step.get_attributes()
    first, second = [find_dim(whole, dim) for dim in given["dims"]]
    offset, counted = given.get("offset", 0), _arange(part.size(-1))
    indices = counted + max(-offset, 0), counted + max(offset, 0)
    part = part.rename(None).movedim(-1, first - (second < first))
    put = op("index_put", dims=(first, second))
    return apply(put, [whole.rename(None), part, *indices])


def _reshape_back(step: Step, whole: Tensor, part: Tensor) -> Tensor:
    return part.rename(None).reshape(whole.shape)


def _permute_back(step: Step, whole: Tensor, part: Tensor) -> Tensor | None:
    """For a view that at most renames, reorders, adds and drops dims of size 1."""
    sources = find_sources(step, whole, part)
    if sources is None:
        return None
    if sources == [None if n == 1 else d for d, n in enumerate(whole._type.shape)]:
        return part
    if units := [dim for dim, source in enumerate(sources) if source is None]:
        part = part.squeeze(units)
    kept = [source for source in sources if source is not None]
    order: Any = [kept.index(d) if d in kept else WILDCARD for d in range(whole.dim())]
    return view(op("permute", dims=tuple(order)), [part])


INVERSES.update(
    {
        None: _permute_back,
        "diagonal": _put_diagonal,
        "flatten": _reshape_back,
        "narrow": _put_range,
        "reshape": _reshape_back,
        "select": _put_point,
        "slice": _put_range,
        "unflatten": _reshape_back,
    }
)
