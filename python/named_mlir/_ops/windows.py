"""Pooling."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, Literal, overload

from .._dispatch import apply_all
from .._errors import NamedError
from .._graph import Integers, op
from .._spellings import spell
from .._tensor import Tensor


def _define_max_pool(count: int) -> None:
    name = f"max_pool{count}d"

    def per_dim(value: int | Sequence[int], what: str) -> Integers:
        values = list(value) if isinstance(value, Sequence) else [value]
        if len(values) not in (1, count):
            raise NamedError(f"{name}() needs 1 or {count} integers for {what}")
        return Integers(map(operator.index, values * (count // len(values))))

    @overload
    def entry(
        input: Tensor,
        kernel_size: int | Sequence[int],
        stride: int | Sequence[int] | None = None,
        padding: int | Sequence[int] = 0,
        dilation: int | Sequence[int] = 1,
        ceil_mode: bool = False,
        return_indices: Literal[False] = False,
    ) -> Tensor: ...
    @overload
    def entry(
        input: Tensor,
        kernel_size: int | Sequence[int],
        stride: int | Sequence[int] | None = None,
        padding: int | Sequence[int] = 0,
        dilation: int | Sequence[int] = 1,
        ceil_mode: bool = False,
        *,
        return_indices: Literal[True],
    ) -> tuple[Tensor, Tensor]: ...
    def entry(
        input: Tensor,
        kernel_size: int | Sequence[int],
        stride: int | Sequence[int] | None = None,
        padding: int | Sequence[int] = 0,
        dilation: int | Sequence[int] = 1,
        ceil_mode: bool = False,
        return_indices: bool = False,
    ) -> Any:
        if input.dim() - count not in (1, 2):
            raise NamedError(
                f"{name}() needs rank {count + 1} or {count + 2}, but the names are "
                f"{input.names}"
            )
        pool = op(
            "max_pool",
            dims=tuple(range(-count, 0)),
            window=per_dim(kernel_size, "kernel_size"),
            stride=None if stride in (None, (), []) else per_dim(stride, "stride"),
            padding=per_dim(padding, "padding"),
            dilation=per_dim(dilation, "dilation"),
            ceil=bool(ceil_mode),
        )
        results = apply_all(pool._replace(with_indices=bool(return_indices)), [input])
        return tuple(results) if return_indices else results[0]

    entry.__name__ = name
    entry.__doc__ = f"The maximum of each window over the last {count} of the dims."
    spell(method=False)(entry)


for _count in (1, 2, 3):
    _define_max_pool(_count)
