"""Reductions and scans."""

from __future__ import annotations

from typing import Any, overload

from .._core import dtypes
from .._core.dtypes import dtype
from .._core.errors import NamedError
from .._core.tensor import Tensor
from .._dispatch.arguments import Dim, Dims, Size, ValuesIndices, to_dim, to_dims
from .._dispatch.dispatch import apply, apply_all, cast, widen
from .._dispatch.spellings import spell
from .._ir.graph import Attribute, Op, op
from .._native import DYNAMIC
from .pointwise import publish


def _over(name: str, dim: Dims | None, keepdim: bool, **more: Attribute) -> Op:
    return op(name, dims=to_dims(dim), keepdim=bool(keepdim), **more)


def _in_type(reduction: Op, input: Tensor, element: dtype | None) -> Tensor:
    """Computes in `element` if it is given, whatever the op would promote to."""
    return cast(apply(reduction, [cast(input, element)]), element)


def with_indices(selection: Op, input: Tensor, *extents: Size) -> ValuesIndices:
    both = selection._replace(with_indices=True)
    return ValuesIndices(*apply_all(both, [input], extents))


def _define_sum(name: str) -> None:
    def entry(
        input: Tensor,
        dim: Dims | None = None,
        keepdim: bool = False,
        *,
        dtype: dtype | None = None,
    ) -> Tensor:
        return _in_type(_over(name, dim, keepdim), input, dtype)

    publish(entry, name, out=True)


def _logsumexp(input: Tensor, dim: Dims | None = None, keepdim: bool = False) -> Tensor:
    return apply(_over("logsumexp", dim, keepdim), [input])


def _define_logical(name: str) -> None:
    def entry(input: Tensor, dim: Dims | None = None, keepdim: bool = False) -> Tensor:
        # In PyTorch, only these reductions take an empty list for no dim.
        dims = None if dim is None else to_dims(dim) or ()
        result = apply(op(name, dims=dims, keepdim=bool(keepdim)), [input])
        # PyTorch's `any` and `all` of uint8 predate its bool.
        return cast(result, input.dtype) if input.dtype is dtypes.uint8 else result

    publish(entry, name, out=True)


def _define_variance(name: str) -> None:
    def entry(
        input: Tensor,
        dim: Dims | None = None,
        unbiased: bool | None = None,
        keepdim: bool = False,
        *,
        correction: float | None = None,
    ) -> Tensor:
        if isinstance(dim, bool):
            dim, unbiased = None, dim
        if unbiased is not None and correction is not None:
            raise NamedError(f"{name}() takes unbiased or correction, but not both")
        correction = unbiased if correction is None else correction
        degrees = 1.0 if correction is None else float(correction)
        return apply(_over(name, dim, keepdim, correction=degrees), [input])

    def with_mean(
        input: Tensor,
        dim: Dims | None = None,
        unbiased: bool | None = None,
        keepdim: bool = False,
        *,
        correction: float | None = None,
    ) -> tuple[Tensor, Tensor]:
        spread = entry(input, dim, unbiased, keepdim, correction=correction)
        return spread, input.mean(None if isinstance(dim, bool) else dim, keepdim)

    publish(entry, name, out=True)
    with_mean.__name__, with_mean.__doc__ = f"{name}_mean", f"`{name}` and `mean`."
    spell(method=False)(with_mean)


for _name in ("sum", "nansum", "prod", "mean"):
    _define_sum(_name)
publish(_logsumexp, "logsumexp", out=True)
for _name in ("any", "all"):
    _define_logical(_name)
for _name in ("std", "var"):
    _define_variance(_name)


@spell(out=True)
def _nanmean(
    input: Tensor,
    dim: Dims | None = None,
    keepdim: bool = False,
    *,
    dtype: dtype | None = None,
) -> Tensor:
    """The mean of the elements that are not NaN, or NaN if there are none."""
    input = cast(input, dtype)
    if not input.dtype.is_floating_point:
        raise NamedError(f"nanmean() needs floats, not {input.dtype}")
    total = widen(input).nansum(dim, keepdim)
    return cast(total / input.isnan().logical_not().sum(dim, keepdim), input.dtype)


@spell(out=True)
def _norm(
    input: Tensor,
    p: float | str | None = "fro",
    dim: Dims | None = None,
    keepdim: bool = False,
    dtype: dtype | None = None,
) -> Tensor:
    """The `p`-norm of the elements along `dim`; "fro" stands for 2."""
    if isinstance(p, str) and p != "fro":
        raise NamedError(f"norm() takes a number or 'fro' for p, not {p!r}")
    order = 2.0 if p is None or p == "fro" else float(p)
    return _in_type(_over("norm", dim, keepdim, p=order), input, dtype)


def _define_extremum(name: str, pointwise: str) -> None:
    @overload
    def entry(
        input: Tensor, dim: Tensor | None = None, *, other: Tensor | None = None
    ) -> Tensor: ...
    @overload
    def entry(input: Tensor, dim: Dim, keepdim: bool = False) -> ValuesIndices: ...
    def entry(
        input: Tensor,
        dim: Dim | Tensor | None = None,
        keepdim: bool = False,
        *,
        other: Tensor | None = None,
    ) -> Any:
        if isinstance(dim, Tensor) or other is not None:
            return apply(Op(pointwise), [input, dim if other is None else other])
        if dim is None:
            return apply(_over(name, None, keepdim), [input])
        return with_indices(_over(name, to_dim(dim), keepdim), input)

    entry.__name__ = name
    entry.__doc__ = (
        f"The {pointwise} of all elements; along `dim`, with its indices; or against "
        "another tensor. NaN propagates."
    )
    spell(out=True)(entry)

    def values(input: Tensor, dim: Dims | None = (), keepdim: bool = False) -> Tensor:
        return apply(_over(name, dim, keepdim), [input])

    def indices(input: Tensor, dim: Dim | None = None, keepdim: bool = False) -> Tensor:
        dims = None if dim is None else to_dim(dim)
        return with_indices(_over(name, dims, keepdim), input).indices

    values.__name__, indices.__name__ = f"a{name}", f"arg{name}"
    values.__doc__ = f"The {pointwise} along any dims, without indices. NaN propagates."
    indices.__doc__ = (
        f"The index of the first {pointwise} along `dim`, or in the flattened tensor."
    )
    spell(out=True)(values)
    spell(out=True)(indices)


def _define_median(name: str) -> None:
    @overload
    def entry(input: Tensor) -> Tensor: ...
    @overload
    def entry(input: Tensor, dim: Dim, keepdim: bool = False) -> ValuesIndices: ...
    def entry(input: Tensor, dim: Dim | None = None, keepdim: bool = False) -> Any:
        if dim is None:
            return apply(_over(name, None, keepdim), [input])
        return with_indices(_over(name, to_dim(dim), keepdim), input)

    publish(entry, name, out=True)


_define_extremum("max", "maximum")
_define_extremum("min", "minimum")
_define_median("median")
_define_median("nanmedian")


@spell(out=True)
def _kthvalue(
    input: Tensor, k: Size, dim: Dim = -1, keepdim: bool = False
) -> ValuesIndices:
    """The `k`th smallest element along `dim`, counted from 1, and its index."""
    return with_indices(_over("kthvalue", to_dim(dim), keepdim, k=DYNAMIC), input, k)


@spell(out=True)
def _mode(input: Tensor, dim: Dim = -1, keepdim: bool = False) -> ValuesIndices:
    """The smallest of the most frequent elements along `dim`, and an index of it."""
    return with_indices(_over("mode", to_dim(dim), keepdim), input)


def _define_scan(name: str, in_place: bool) -> None:
    def entry(input: Tensor, dim: Dim, dtype: dtype | None = None) -> Tensor:
        return _in_type(op(name, dims=(to_dim(dim),)), input, dtype)

    publish(entry, name, out=True, in_place=in_place)


def _define_scan_with_indices(name: str) -> None:
    def entry(input: Tensor, dim: Dim) -> ValuesIndices:
        return with_indices(op(name, dims=(to_dim(dim),)), input)

    publish(entry, name, out=True)


for _name in ("cumsum", "cumprod"):
    _define_scan(_name, in_place=True)
for _name in ("logcumsumexp", "softmax", "log_softmax"):
    _define_scan(_name, in_place=False)
for _name in ("cummax", "cummin"):
    _define_scan_with_indices(_name)
