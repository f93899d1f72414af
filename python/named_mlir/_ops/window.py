"""Convolution, pooling and padding."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from typing import Any, Literal, overload

from .._core.dtypes import check_fits
from .._core.errors import NamedError
from .._core.names import Name, check_names, to_pattern
from .._core.tensor import Tensor
from .._dispatch.arguments import (
    Dim,
    Dims,
    Extents,
    Number,
    Size,
    check_tensors,
    to_dim,
    to_dims,
)
from .._dispatch.dispatch import apply, apply_all, get_mode, infer, to_operand
from .._dispatch.spellings import spell
from .._ir.graph import Attribute, Integers, op
from .._ir.numbers import TracedNumber
from .._native import DYNAMIC
from .properties import find_dim


class Windows:
    """The arguments of the function `name`, which slides along `count` dims."""

    def __init__(self, name: str, count: int) -> None:
        self.name, self.count = name, count

    def repeat(self, value: Any, what: str) -> list[Any]:
        values = list(value) if isinstance(value, Sequence) else [value]
        if len(values) not in (1, self.count):
            counts = " or ".join(map(str, sorted({1, self.count})))
            raise NamedError(f"{self.name}() needs {counts} integers for {what}")
        return values * (self.count // len(values))

    def per_dim(self, value: int | Sequence[int], what: str) -> Integers:
        return Integers(map(operator.index, self.repeat(value, what)))

    def find(self, input: Tensor, dims: Dims | None) -> tuple[Dim, ...]:
        """`dims`, or else the last ones of PyTorch's layout."""
        if dims is not None:
            found = to_dims(dims) or ()
            if len(found) != self.count:
                raise NamedError(f"{self.name}() needs {self.count} dims, not {dims!r}")
            return found
        if input.dim() - self.count not in (1, 2):
            raise NamedError(
                f"{self.name}() needs rank {self.count + 1} or {self.count + 2}, or "
                f"else dims=, but the names are {input.names}"
            )
        return tuple(range(-self.count, 0))

    def pooling(
        self,
        input: Tensor,
        dims: Dims | None,
        kernel_size: int | Sequence[int],
        stride: int | Sequence[int] | None,
        padding: int | Sequence[int],
    ) -> dict[str, Attribute | None]:
        if stride is None or stride in ((), []):
            stride = kernel_size
        return {
            "dims": self.find(input, dims),
            "window": self.per_dim(kernel_size, "kernel_size"),
            "stride": self.per_dim(stride, "stride"),
            "padding": self.per_dim(padding, "padding"),
        }

    def describe(self, entry: Any, text: str) -> None:
        last = "the last dim" if self.count == 1 else f"the last {self.count} dims"
        entry.__name__ = entry.__qualname__ = self.name
        entry.__doc__ = text.format(f"`dims`, by default {last}")


def find_channel(input: Tensor, dims: Sequence[Dim], title: str) -> int:
    """The default channel: the last dim that is not one of `dims`."""
    others = set(range(input.dim())) - {find_dim(input, dim, title) for dim in dims}
    return max(others, default=0)


def _to_pairs(partners: Mapping[Dim, Dim]) -> tuple[Attribute, ...]:
    return tuple([(to_dim(dim), to_dim(other)) for dim, other in partners.items()])


def _define_conv(count: int) -> None:
    windows = Windows(f"conv{count}d", count)

    def entry(
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: int | Sequence[int] = 1,
        padding: str | int | Sequence[int] = 0,
        dilation: int | Sequence[int] = 1,
        groups: int = 1,
        *,
        dims: Dims | Mapping[Any, Dim] | None = None,
        channel: Dim | Mapping[Any, Dim] | None = None,
    ) -> Tensor:
        over: tuple[Attribute, ...]
        if isinstance(dims, Mapping):
            windows.find(input, list(dims))
            over = _to_pairs(dims)
        else:
            over = windows.find(input, dims)
        summed: tuple[Attribute, ...] | None = None
        if isinstance(channel, Mapping):
            summed = _to_pairs(channel)
        elif channel is not None:
            summed = (to_dim(channel),)
        amounts = None
        if not isinstance(padding, str):
            amounts = windows.per_dim(padding, "padding")
        elif padding not in ("same", "valid"):
            raise NamedError(
                f"padding must be 'same', 'valid' or sizes, not {padding!r}"
            )
        conv = op(
            "conv",
            over=over,
            channel=summed,
            stride=windows.per_dim(stride, "stride"),
            padding=amounts,
            same=amounts is None and padding == "same",
            dilation=windows.per_dim(dilation, "dilation"),
            groups=operator.index(groups),
        )
        return apply(conv, [input, weight] if bias is None else [input, weight, bias])

    windows.describe(
        entry,
        "Slides `weight` along {}, and sums over `channel`, by default the last of "
        "the others. The weight is `[out, in, kernel...]`, or in any order if it has "
        "the names of those dims or dicts pair them with its own.",
    )
    spell(method=False)(entry)


def _define_conv_transpose(count: int) -> None:
    windows = Windows(f"conv_transpose{count}d", count)

    def entry(
        input: Tensor,
        weight: Tensor,
        bias: Tensor | None = None,
        stride: int | Sequence[int] = 1,
        padding: int | Sequence[int] = 0,
        output_padding: int | Sequence[int] = 0,
        groups: int = 1,
        dilation: int | Sequence[int] = 1,
        *,
        dims: Dims | None = None,
        channel: Dim | None = None,
    ) -> Tensor:
        over = windows.find(input, dims)
        if channel is None:
            channel = find_channel(input, over, f"{windows.name}()")
        conv = op(
            "conv_transpose",
            dims=over,
            channel=(to_dim(channel),),
            stride=windows.per_dim(stride, "stride"),
            padding=windows.per_dim(padding, "padding"),
            output_padding=windows.per_dim(output_padding, "output_padding"),
            dilation=windows.per_dim(dilation, "dilation"),
            groups=operator.index(groups),
        )
        return apply(conv, [input, weight] if bias is None else [input, weight, bias])

    windows.describe(
        entry,
        "Spreads each point along {}, by `weight`, and sums over `channel`, by default "
        "the last of the others. The weight is `[in, out / groups, kernel...]`.",
    )
    spell(method=False)(entry)


def _define_max_pool(count: int) -> None:
    windows = Windows(f"max_pool{count}d", count)

    @overload
    def entry(
        input: Tensor,
        kernel_size: int | Sequence[int],
        stride: int | Sequence[int] | None = None,
        padding: int | Sequence[int] = 0,
        dilation: int | Sequence[int] = 1,
        ceil_mode: bool = False,
        return_indices: Literal[False] = False,
        *,
        dims: Dims | None = None,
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
        dims: Dims | None = None,
    ) -> tuple[Tensor, Tensor]: ...
    def entry(
        input: Tensor,
        kernel_size: int | Sequence[int],
        stride: int | Sequence[int] | None = None,
        padding: int | Sequence[int] = 0,
        dilation: int | Sequence[int] = 1,
        ceil_mode: bool = False,
        return_indices: bool = False,
        *,
        dims: Dims | None = None,
    ) -> Any:
        pool = op(
            "max_pool",
            **windows.pooling(input, dims, kernel_size, stride, padding),
            dilation=windows.per_dim(dilation, "dilation"),
            ceil=bool(ceil_mode),
        )
        results = apply_all(pool._replace(with_indices=bool(return_indices)), [input])
        return tuple(results) if return_indices else results[0]

    windows.describe(entry, "The maximum of each window along {}.")
    spell(method=False)(entry)


def _define_avg_pool(count: int) -> None:
    windows = Windows(f"avg_pool{count}d", count)

    def entry(
        input: Tensor,
        kernel_size: int | Sequence[int],
        stride: int | Sequence[int] | None = None,
        padding: int | Sequence[int] = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
        *,
        dims: Dims | None = None,
    ) -> Tensor:
        if divisor_override is not None:
            divisor_override = operator.index(divisor_override)
        pool = op(
            "avg_pool",
            **windows.pooling(input, dims, kernel_size, stride, padding),
            ceil=bool(ceil_mode),
            inside=not count_include_pad,
            divisor=divisor_override,
        )
        return apply(pool, [input])

    windows.describe(entry, "The mean of each window along {}.")
    spell(method=False)(entry)


def _define_adaptive_avg_pool(count: int) -> None:
    windows = Windows(f"adaptive_avg_pool{count}d", count)

    def entry(
        input: Tensor,
        output_size: Size | Sequence[Size | None],
        *,
        dims: Dims | None = None,
    ) -> Tensor:
        over = windows.find(input, dims)
        sizes = windows.repeat(output_size, "output_size")
        extents = Extents()
        taken = [
            extents.take(input.size(dim) if size is None else size)
            for dim, size in zip(over, sizes, strict=True)
        ]
        pool = op("adaptive_avg_pool", dims=over, sizes=Integers(taken))
        return apply(pool, [input], extents)

    windows.describe(
        entry, "The means of `output_size` windows along {}; None keeps a size."
    )
    spell(method=False)(entry)


for _define in (
    _define_conv,
    _define_conv_transpose,
    _define_max_pool,
    _define_avg_pool,
    _define_adaptive_avg_pool,
):
    for _count in (1, 2, 3):
        _define(_count)


def pad(
    input: Tensor,
    pad: Sequence[Size],
    mode: str = "constant",
    value: Number | None = None,
    *,
    dims: Dims | None = None,
) -> Tensor:
    """Adds `value` at both ends of `dims`, by default the last ones, last first.

    `pad` has two amounts for each, and a negative one crops. The modes "reflect",
    "replicate" and "circular" add the input's own points instead.
    """
    check_tensors("pad", input)
    if mode not in ("constant", "reflect", "replicate", "circular"):
        raise NamedError(
            "pad() needs the mode 'constant', 'reflect', 'replicate' or 'circular', "
            f"not {mode!r}"
        )
    if mode != "constant" and value is not None and value != 0:
        raise NamedError(f"pad() takes no value in the mode {mode!r}")
    last = [-1 - place for place in range(len(pad) // 2)]
    over = to_dims(last if dims is None else dims) or ()
    if len(pad) != 2 * len(over):
        raise NamedError(f"pad() needs two amounts for each dim, but has {len(pad)}")
    filler = to_operand(0 if value is None else value)
    check_fits(filler, input.dtype)
    extents: list[Size] = []

    def take(amount: Size) -> int:
        """Outside `jit`, an attribute would cost a compilation for each amount."""
        if not isinstance(amount, TracedNumber):
            amount = Extents().take(amount)
            if amount <= 0 or get_mode().trace:
                return amount
        extents.append(amount)
        return DYNAMIC

    before, after = Integers(map(take, pad[0::2])), Integers(map(take, pad[1::2]))
    if mode == "constant":
        padding = op("pad", dims=over, before=before, after=after)
        return apply(padding, [input, filler], extents)
    if not get_mode().trace:  # The rule explains an amount that is too great.
        fronts, backs = [Integers(map(Extents().take, pad[end::2])) for end in (0, 1)]
        infer(
            op("pad_edges", dims=over, before=fronts, after=backs, mode=mode), [input]
        )
    padding = op("pad_edges", dims=over, before=before, after=after, mode=mode)
    return apply(padding, [input], extents)


def fold(
    input: Tensor,
    output_size: Size | Sequence[Size],
    kernel_size: int | Sequence[int],
    dilation: int | Sequence[int] = 1,
    padding: int | Sequence[int] = 0,
    stride: int | Sequence[int] = 1,
    *,
    dims: Dims | None = None,
    names: Sequence[Name] | None = None,
) -> Tensor:
    """Adds sliding windows up into the image that they cover.

    `dims`, by default the last two, are the elements of a window in all channels, and
    the windows. Three last dims replace them: the channels, rows and columns, which
    `names` names.
    """
    check_tensors("fold", input)
    windows, extents = Windows("fold", 2), Extents()
    if dims is not None:
        input = input.movedim(windows.find(input, dims), (-2, -1))
    elif input.dim() > 3:
        raise NamedError(
            f"fold() needs rank 2 or 3, or else dims=, but the names are {input.names}"
        )
    folding = op(
        "fold",
        sizes=Integers(map(extents.take, windows.repeat(output_size, "output_size"))),
        window=windows.per_dim(kernel_size, "kernel_size"),
        stride=windows.per_dim(stride, "stride"),
        padding=windows.per_dim(padding, "padding"),
        dilation=windows.per_dim(dilation, "dilation"),
        into=None if names is None else to_pattern(check_names(names)),
    )
    return apply(folding, [input], extents)
