"""The primitives that all ops are made of. Each runs eagerly or joins the trace."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import _GeneratorContextManager, contextmanager, suppress
from contextvars import ContextVar
from typing import Any, NamedTuple

import numpy as np

from .._core import dtypes
from .._core.cache import Cache
from .._core.dtypes import dtype
from .._core.errors import Error, NamedError, TracingError
from .._core.exchange import is_foreign_array, is_read_by_numpy
from .._core.tensor import Tensor, make_tensor
from .._ir import inference
from .._ir.foreign import copy_from_numpy, from_foreign
from .._ir.graph import SCALARS, Op, Output, report
from .._ir.numbers import TracedNumber
from .._ir.trace import ESCAPED, Trace
from .._ir.writes import overwrite
from .._native import DYNAMIC, Array, Graph
from .arguments import Extents, Size
from .eager import Plan


class Mode(NamedTuple):
    strict: bool = False
    trace: Trace | None = None


_mode: ContextVar[Mode] = ContextVar("named_mlir.mode", default=Mode())  # noqa: B039
get_mode = _mode.get


@contextmanager
def in_mode(**changes: Any) -> Iterator[None]:
    token = _mode.set(get_mode()._replace(**changes))
    try:
        yield
    finally:
        _mode.reset(token)


def strict(enabled: bool = True) -> _GeneratorContextManager[None]:
    """Checks names in strict mode, in a `with` block or a decorated function.

    Warnings become errors, and a name may not be matched with an unnamed dim whose
    size is not 1. It holds for the current thread or task.
    """
    if callable(enabled):
        raise TypeError("as a decorator, write @named_mlir.strict(), with parentheses")
    return in_mode(strict=bool(enabled))


OPERANDS = (Tensor, int, float, TracedNumber, np.generic)


def to_operand(value: Any) -> Any:
    """Converts to a tensor, a traced number, or a plain bool, int or float."""
    if isinstance(value, Tensor | TracedNumber) or type(value) in SCALARS:
        return value
    if is_read_by_numpy(value):
        trace = get_mode().trace
        return (
            trace.capture_array(value) if trace else copy_from_numpy(value, dtypes.CPU)
        )
    if isinstance(value, np.bool_):
        return bool(value)
    if isinstance(value, int | np.integer):
        return int(value)
    if isinstance(value, float | np.floating):
        return float(value)
    if is_foreign_array(value):
        return from_foreign(value)
    raise TypeError(f"expected a tensor or a number, not {type(value).__name__}")


def _to_eager(value: object) -> Any:
    operand = to_operand(value)
    is_traced = isinstance(operand, Tensor) and not isinstance(operand._data, Array)
    if is_traced or isinstance(operand, TracedNumber):
        raise TracingError(ESCAPED)
    return operand


_plans: Cache[tuple[object, ...], Plan] = Cache(4096)


def apply_all(
    op: Op, operands: Sequence[object], extents: Sequence[object] = ()
) -> list[Tensor]:
    """Computes the results of `op`. `extents` are its `index` operands."""
    is_strict, trace = get_mode()
    if trace:
        operands = [to_operand(operand) for operand in operands]
        return trace.apply(op, operands, extents, strict=is_strict)

    key: list[object] = [op, is_strict]
    arguments: list[Any] = []
    for operand in operands:
        if isinstance(operand, Tensor):
            key.append(operand._type)
            arguments.append(operand._data)
        else:
            key.append(type(operand))
            arguments.append(operand)
    plan = _plans.get(tuple(key))
    if extents:
        extents = [operator.index(_to_eager(extent)) for extent in extents]
    if plan is None:
        plain = [_to_eager(operand) for operand in operands]
        if any(new is not old for new, old in zip(plain, operands, strict=True)):
            return apply_all(op, plain, extents)
        plan = _plans.add(tuple(key), Plan(op, operands, len(extents), is_strict))
    if plan.warning:
        report(plan.warning, operands, op)

    arguments += plan.sizes
    arguments += extents
    try:
        arrays = plan.call(arguments, plan.on_device)
    except Error:
        plan.explain_failure(arguments)
        raise
    if len(arrays) == 1:
        return [plan.outputs[0].wrap(arrays[0], operands)]
    return [out.wrap(a, operands) for out, a in zip(plan.outputs, arrays, strict=True)]


def apply(op: Op, operands: Sequence[object], extents: Sequence[object] = ()) -> Tensor:
    return apply_all(op, operands, extents)[0]


def infer(op: Op, operands: Sequence[object]) -> list[Output]:
    """Checks `op` and finds its result types, but neither runs nor traces it."""
    operands = [x if isinstance(x, Tensor) else to_operand(x) for x in operands]
    return inference.infer(op, operands, get_mode().strict).outputs


def apply_sized(
    op: Op, operands: Sequence[object], attribute: str, size: Size
) -> list[Tensor]:
    """`apply_all`, where `attribute` is a size of the results.

    The rules see the size if it is known, yet one eager kernel serves all sizes.
    """
    extents = Extents()
    exact, general = [
        op._replace(attributes=(*op.attributes, (attribute, value)))
        for value in (extents.take(size), DYNAMIC)
    ]
    if extents or get_mode().trace:
        return apply_all(exact, operands, extents)
    infer(exact, operands)
    return apply_all(general, operands, [size])


def take_parameter(extents: Extents, value: Size) -> int:
    """`extents.take`, but eagerly always dynamic: one kernel serves all values."""
    if not isinstance(value, TracedNumber):
        value = operator.index(value)
        if not DYNAMIC < value < -DYNAMIC:
            raise NamedError(f"expected a magnitude below 2**63, not {value}")
        if not get_mode().trace:
            extents.append(value)
            return DYNAMIC
    return extents.take(value)


def view(
    op: Op,
    operands: Sequence[Tensor],
    extents: Sequence[object] = (),
    never_copies: bool = False,
) -> Tensor:
    """Applies a view op, whose result shares its first operand's memory.

    With `never_copies`, the caller refuses eagerly what would need a copy.
    """
    for operand in operands:
        if not isinstance(operand, Tensor):
            raise TypeError(f"{op.name}() needs a tensor, not {type(operand).__name__}")
    is_strict, trace = get_mode()
    if trace:
        return trace.view(
            op, operands, extents, strict=is_strict, never_copies=never_copies
        )
    array = operands[0]._data
    if extents or not isinstance(array, Array):
        raise TracingError(ESCAPED)
    (output,), layout, _ = inference.infer(op, operands, is_strict, array.strides)
    if layout is None:
        first, *others = map(_to_eager, operands)
        return view(op, [clone(first), *others])
    shape: Any = output.type.shape
    return output.wrap(array.view(shape, *layout), operands)


def alias(tensor: Tensor) -> Tensor:
    """A view of all of `tensor`."""
    if trace := get_mode().trace:
        type = tensor._type._replace(device=dtypes.TRACED)
        return make_tensor(type, trace.get_node(tensor), tensor._origins)
    return make_tensor(tensor._type, _to_eager(tensor)._data, tensor._origins)


def clone(tensor: Tensor, device: str | None = None) -> Tensor:
    """A contiguous copy."""
    if trace := get_mode().trace:
        trace.place(device or dtypes.CPU)
        return trace.freeze(tensor)
    array = _to_eager(tensor)._data.copy(device or tensor._type.device)
    return make_tensor(
        tensor._type._replace(device=array.device), array, tensor._origins
    )


def cast(value: object, element: dtype | None) -> Tensor:
    """A tensor or a number as a tensor of `element`, if that is not None."""
    if isinstance(value, Tensor) and element in (None, value._type.dtype):
        return value
    return apply(Op("cast", result=dtypes.check_dtype(element)), [value])


def widen(tensor: Tensor) -> Tensor:
    """float32 in place of a 16-bit float, so that several ops round only once."""
    is_narrow = tensor._type.dtype in (dtypes.float16, dtypes.bfloat16)
    return cast(tensor, dtypes.float32) if is_narrow else tensor


_common_types: Cache[tuple[inference.Kind, ...], dtype] = Cache(1024)


def find_common_type(*values: object) -> dtype:
    operands = [to_operand(value) for value in values]
    kinds = tuple(
        inference.get_kinds(
            [
                (0.0 if x._is_float else 0) if isinstance(x, TracedNumber) else x
                for x in operands
            ]
        )
    )
    if found := _common_types.get(kinds):
        return found
    graph = Graph("promote")
    name = graph.get_common_type(inference.add_arguments(graph, kinds))
    return _common_types.add(kinds, dtypes.find_dtype(name))


ASSIGN = Op("assign")


def write(target: Tensor, value: Tensor) -> Tensor:
    """Writes `value` into `target` by the rule of `out=`, and returns `target`."""
    if trace := get_mode().trace:
        value = apply(ASSIGN, [target, value])
        with in_mode(strict=False):
            overwrite(trace, target, value)
        return target
    (output,) = infer(ASSIGN, [target, value])
    source = cast(value, target._type.dtype)
    _to_eager(target)._data.assign(_to_eager(source)._data)
    if output.type.names != target._type.names:
        target._type = target._type._replace(names=output.type.names)
        target._origins = value._origins
    return target


_updated: ContextVar[Tensor | None] = ContextVar("named_mlir.updated", default=None)


def update(op: Op, operands: Sequence[object]) -> Tensor:
    """`apply`, for an op that replaces some elements of its first operand.

    Within `write_updated` for that tensor, it changes only those, and returns it.
    """
    target = _updated.get()
    if target is not None and target is operands[0] and not get_mode().trace:
        # The kernel checks all before it writes. Operands that overlap the target are
        # refused, and any other error is raised again below.
        with suppress(Error):
            apply_all(op._replace(is_in_place=True), operands)
            return target
    return apply(op, operands)


def write_updated(target: Tensor, compute: Callable[[], Tensor]) -> Tensor:
    """`write` of what `compute` gives, which may use `update`."""
    token = _updated.set(target)
    try:
        value = compute()
    finally:
        _updated.reset(token)
    return target if value is target else write(target, value)


def become(target: Tensor, other: Tensor) -> Tensor:
    """Gives `target` the names, sizes and memory of `other`."""
    if trace := get_mode().trace:
        trace.check_owned(target)
    target._type, target._data = other._type, other._data
    target._origins = other._origins
    return target
