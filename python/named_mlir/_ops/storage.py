"""Other sizes and strides for the same memory."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

from .._core.errors import NamedError, RangeError, TracingError
from .._core.exchange import from_array
from .._core.tensor import Tensor, get_array, make_tensor
from .._dispatch.arguments import Size, check_tensors, unpack
from .._dispatch.dispatch import ASSIGN, apply, become, get_mode, infer
from .._dispatch.spellings import FUNCTIONS, method, spell
from .._ir.graph import op
from .._ir.numbers import TracedNumber
from .creation import _arange


def _resized(input: Tensor, sizes: Sequence[Size]) -> Tensor:
    if any(isinstance(size, TracedNumber) for size in (*sizes, *input.shape)):
        is_same = len(sizes) == input.dim() and all(
            a is b or (type(a) is type(b) is int and a == b)
            for a, b in zip(sizes, input.shape, strict=True)
        )
        if is_same:
            return input
        if 0 not in input._type.shape or input.has_names():
            raise TracingError(
                "cannot resize a tensor from or to a dynamic size, which is not known "
                "until the compiled function runs"
            )
    elif tuple(sizes) == input.shape:
        return input
    if input.has_names():
        raise NamedError(
            f"cannot resize a named tensor, {input.names}, from {input.shape} to "
            f"{tuple(sizes)}; drop its names with rename(None) first"
        )
    if 0 in input._type.shape:
        return FUNCTIONS["empty"](sizes, dtype=input.dtype, device=input.device)  # type: ignore[no-any-return]
    if get_mode().trace:
        raise TracingError("under named_mlir.jit, only an empty tensor can be resized")
    array, shape = (
        get_array(input, "resize a tensor"),
        [operator.index(x) for x in sizes],
    )
    if min(shape, default=0) < 0:
        raise NamedError(f"sizes cannot be negative, as in {tuple(shape)}")
    if not array.is_contiguous or math.prod(shape) > input.numel():
        raise NamedError(
            f"cannot resize a tensor from {input.shape} to {tuple(shape)}: unless it "
            "is empty, it must be contiguous and not grow, since new memory would "
            "detach it from its views"
        )
    strides = [math.prod(shape[dim + 1 :]) for dim in range(len(shape))]
    return from_array(array.view(shape, strides, 0))


@method
def _resize_(input: Tensor, *sizes: Size | Sequence[Size]) -> Tensor:
    """Changes the sizes of an unnamed tensor, which keeps its first elements.

    Only an empty tensor can grow. A named tensor must have these sizes already.
    """
    resized = _resized(input, unpack(sizes))
    return input if resized is input else become(input, resized)


@spell()
def _resize_as_(input: Tensor, other: Tensor) -> Tensor:
    """`resize_` to the sizes of `other`, whose names it takes by the rule of `out=`."""
    check_tensors("resize_as_", other)
    resized = _resized(input, other.shape)
    model = other._type._replace(dtype=input.dtype)
    infer(ASSIGN, [resized, make_tensor(model, other._data, other._origins)])
    if resized.names != other.names:
        resized = resized.rename(*other.names)
    return input if resized is input else become(input, resized)


def _check_reach(
    count: int, size: Sequence[int], stride: Sequence[int], offset: int
) -> None:
    last = offset + sum((n - 1) * step for n, step in zip(size, stride, strict=True))
    if 0 not in size and last >= count:
        raise RangeError(
            f"as_strided() reaches the element {last}, but the tensor has {count}"
        )


@spell()
def _as_strided(
    input: Tensor,
    size: Sequence[Size],
    stride: Sequence[Size],
    storage_offset: Size | None = None,
) -> Tensor:
    """A view of a contiguous tensor with no name, by any strides that stay inside it.

    `storage_offset` counts from the first element of `input`.
    """
    offset = 0 if storage_offset is None else storage_offset
    numbers: list[Any] = [*size, *stride, offset]
    known = [operator.index(x) for x in numbers if not isinstance(x, TracedNumber)]
    if len(size) != len(stride) or min(known, default=0) < 0:
        raise NamedError(
            "as_strided() needs a stride for each size, and no negative number, not "
            f"{tuple(size)}, {tuple(stride)} and the offset {offset}"
        )
    flat = input.reshape(input.numel())
    if input.contiguous() is not input:
        raise NamedError("as_strided() needs a contiguous tensor; call contiguous()")
    layout = known[: len(size)], known[len(size) : -1]
    if len(known) == len(numbers) and (count := flat._type.shape[0]) is not None:
        _check_reach(count, *layout, known[-1])
    trace = get_mode().trace
    if not trace:
        return from_array(get_array(flat, "take a view").view(*layout, known[-1]))
    positions = FUNCTIONS["full"]((), offset)
    for length, step in zip(size, stride, strict=True):
        positions = positions[..., None] + _arange(length) * step
    lookup = op("lookup", dims=(0,)).called("as_strided()")
    return trace.stand_in(apply(lookup, [flat, positions]), input)
