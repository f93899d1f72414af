"""Reductions, scans, softmax and sorting."""

from __future__ import annotations

from typing import Any

from .importer import Importer, Value, convert_each, converts


def _get_dims(dim: Any) -> tuple[int, ...] | None:
    """ATen takes no dims for all of them."""
    return (dim,) if isinstance(dim, int) else tuple(dim or ()) or None


def _accumulate(
    op: str, g: Importer, x: Value, dim: Any = None, keepdim: bool = False
) -> Value:
    return g.op(op, g.cast(x, g.out.element), dims=_get_dims(dim), keepdim=keepdim)


def _select(
    op: str, g: Importer, x: Value, dim: Any = None, keepdim: bool = False, **k: Any
) -> list[Value]:
    if dim == [] and op in ("all", "any"):  # These alone then reduce nothing.
        return [g.cast(x, "i1")]
    both = len(g.outs) > 1
    dim = -1 if both and dim is None else dim
    return g.ops(op, x, dims=_get_dims(dim), keepdim=keepdim, with_indices=both, **k)


def _find(
    op: str, g: Importer, x: Value, dim: Any = None, keepdim: bool = False
) -> Value:
    return g.ops(op, x, dims=_get_dims(dim), keepdim=keepdim, with_indices=True)[1]


def _spread(
    op: str,
    g: Importer,
    x: Value,
    dim: Any = None,
    correction: float | None = None,
    keepdim: bool = False,
) -> list[Value]:
    over: dict[str, Any] = {"dims": _get_dims(dim), "keepdim": keepdim}
    spread = g.op(
        op, x, correction=float(1 if correction is None else correction), **over
    )
    return [spread, g.op("mean", x, **over)] if len(g.outs) > 1 else [spread]


def _scan(
    op: str, g: Importer, x: Value, dim: int, half_to_float: bool = False
) -> list[Value]:
    x = g.cast(x, g.out.element)
    return g.ops(op, x, dims=(dim,), with_indices=len(g.outs) > 1)


convert_each("logsumexp mean nansum prod sum", _accumulate)
convert_each(
    "all amax=max amin=min any kthvalue max median min mode nanmedian", _select
)
convert_each("argmax=max argmin=min", _find)
convert_each("std std_mean=std var var_mean=var", _spread)
convert_each(
    """_log_softmax=log_softmax _softmax=softmax cummax cummin cumprod cumsum
    logcumsumexp""",
    _scan,
)


@converts("_safe_softmax")
def safe_softmax(g: Importer, x: Value, dim: int) -> Value:
    """A row that is all -inf gives zeros."""
    is_hidden = g.op("all", g.op("eq", x, -float("inf")), dims=(dim,), keepdim=True)
    return g.op("where", is_hidden, 0, _scan("softmax", g, x, dim)[0])


@converts("linalg_vector_norm")
def norm(
    g: Importer, x: Value, ord: float = 2, dim: Any = None, keepdim: bool = False
) -> Value:
    x = g.cast(x, g.out.element)
    return g.op("norm", x, dims=_get_dims(dim), keepdim=keepdim, p=float(ord))


@converts("sort")
def sort(
    g: Importer, x: Value, dim: int = -1, descending: bool = False, stable: Any = None
) -> list[Value]:
    return g.ops("sort", x, dims=(dim,), descending=descending, with_indices=True)


@converts("topk")
def topk(
    g: Importer,
    x: Value,
    k: int,
    dim: int = -1,
    largest: bool = True,
    sorted: bool = True,
) -> list[Value]:
    return g.ops("topk", x, dims=(dim,), k=k, least=not largest, with_indices=True)
