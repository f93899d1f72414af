# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""Loops and branches that stay in the compiled code: `scan`, `cond`, `while_loop`."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import numpy as np

from .._core import dtypes
from .._core.errors import NamedError, hides_frames
from .._core.names import check_name
from .._core.tensor import Tensor, make_tensor
from .._core.trees import is_array
from .._dispatch.dispatch import cast, get_mode, infer, to_operand, view
from .._ir.foreign import copy_from_numpy
from .._ir.graph import Integers, op, to_spec
from .._ir.numbers import TracedNumber
from .._ir.trace import Trace
from .._native import DYNAMIC
from .regions import (
    Body,
    Carry,
    Leaves,
    add_op,
    conform,
    flatten,
    match,
    merge,
    snapshot,
    to_tensor,
    unflatten,
)
from .transforms import run_traced

if TYPE_CHECKING:
    from .._native import _TypeSpec

_INDEX: _TypeSpec = ("index", None, ())


def _check_callable(title: str, *functions: object) -> None:
    for function in functions:
        if not callable(function):
            raise TypeError(
                f"{title}() needs a function, not {type(function).__name__}"
            )


def _to_condition(trace: Trace, title: str, test: object) -> int:
    tensor = to_tensor(test)
    if any(size != 1 for size in tensor._type.shape):
        raise NamedError(
            f"{title} needs a test of one element, not one with the dims "
            f"{tensor.names} and the sizes {tensor._type.shape}; reduce it with any() "
            "or all(), or choose by element with named_mlir.where"
        )
    value = trace.get_value(cast(tensor, dtypes.bool).squeeze())
    return trace.graph.add_scalar_op("tensor.extract", [value], "i1")


def _find_dims(xs: Leaves, over: str | None) -> list[int]:
    """The position of the scanned dim in each of `xs`."""
    for path, x in xs.items():
        if not isinstance(x, Tensor):
            raise TypeError(f"scan() needs a tensor for xs{path}, not {x!r}")
        if not x._type.shape:
            raise NamedError(f"scan() cannot run along xs{path}, which has rank 0")
        if over and over not in x._type.names:
            infer(op("size", dim=over).called("scan()", f"xs{path}"), [x])
    return [x._type.names.index(over) if over else 0 for x in xs.values()]


def _drop(items: Sequence[Any], dim: int) -> tuple[Any, ...]:
    return (*items[:dim], *items[dim + 1 :])


def _scan(
    trace: Trace,
    step: Callable[[Any, Any], Any],
    carry: Carry,
    xs: Any,
    over: str | None,
    reverse: bool,
    length: int | TracedNumber | None,
) -> tuple[Any, Any]:
    leaves = {path: to_operand(x) for path, x in flatten(xs).items()}
    dims = _find_dims(leaves, over)
    inputs = [snapshot(trace, x) for x in leaves.values()]
    pairs = list(zip(inputs, dims, strict=True))
    points = [
        (x.dtype._mlir, _drop(x._type.shape, dim), _drop(x._type.names, dim))
        for x, dim in pairs
    ]
    known = [x._type.shape[dim] for x, dim in pairs] + [length]
    size = next((n for n in known if isinstance(n, int)), None)
    origin = pairs[0][0]._origins[dims[0]] if pairs else trace.move_to_caller()

    while True:
        with ExitStack() as stack:
            body = Body(trace, stack, [_INDEX, *carry.get_specs(), *points])
            position, *arguments = body.arguments
            count = len(carry.tensors)
            with body.entered(TracedNumber(trace, position, False).__pos__):
                taken = [
                    trace.wrap(value, spec, _drop(x._origins, dim))
                    for value, spec, (x, dim) in zip(
                        arguments[count:], points, pairs, strict=True
                    )
                ]
                returned = step(carry.wrap(arguments[:count]), unflatten(xs, taken))
                if not isinstance(returned, tuple | list) or len(returned) != 2:
                    raise NamedError(
                        "the step of scan() must return a pair: the carry, and an "
                        "output or None"
                    )
                yielded = carry.take(returned[0])
                outputs = [to_tensor(y) for y in flatten(returned[1]).values()]
                yielded += map(trace.get_value, outputs)
            if carry.refine():
                continue
            attributes: dict[str, object] = {"over": over or "*"}
            if not over and dims:
                attributes["positions"] = dims
            if reverse:
                attributes["reverse"] = True
            for y in outputs:
                if over and over in y._type.names:
                    raise NamedError(
                        f"scan() cannot stack an output {y.names} along {over!r}, "
                        "which it has already; rename that dim"
                    )
            stacks = [
                (y.dtype._mlir, (size, *y._type.shape), (over, *y._type.names))
                for y in outputs
            ]
            results = add_op(
                trace,
                "named.scan",
                ["scan()", *carry.get_titles(), *[f"xs{path}" for path in leaves]],
                [
                    carry.get_values(),
                    list(map(trace.get_value, inputs)),
                    [] if length is None else [trace.get_index(length)],
                ],
                attributes,
                carry.get_specs() + stacks,
                [(body, "named.yield", yielded)],
            )
        ys = [
            trace.wrap(*result, (origin if over else None, *y._origins))
            for result, y in zip(results[count:], outputs, strict=True)
        ]
        last = carry.wrap([value for value, _ in results[:count]])
        return last, unflatten(returned[1], ys)


def _hide_length(xs: Any, over: str | None) -> Any:
    """`xs` with a dynamic size, so that one program serves all lengths."""
    leaves = {path: to_operand(x) for path, x in flatten(xs).items()}
    pairs = list(zip(leaves.values(), _find_dims(leaves, over), strict=True))
    if len({x._type.shape[dim] for x, dim in pairs}) > 1 or any(
        x._part for x, _ in pairs
    ):
        return xs
    hidden = []
    for x, dim in pairs:
        shape = (*x._type.shape[:dim], None, *x._type.shape[dim + 1 :])
        hidden.append(make_tensor(x._type._replace(shape=shape), x._data, x._origins))
    return unflatten(xs, hidden)


@hides_frames
def scan(
    step: Callable[[Any, Any], Any],
    carry: Any,
    xs: Any = None,
    over: str | None = "time",
    *,
    reverse: bool = False,
    length: int | TracedNumber | None = None,
) -> tuple[Any, Any]:
    """[Runs](docs/python/control-flow.md#scan) `step(carry, x)` for each point `x` of
    the dim `over` of `xs`.

    `step` gives `(carry, y)`. The result is the last carry, and the `y` stacked with
    `over` first. All may be trees. `reverse` starts at the last point, and `length`
    gives the number of steps where there are no `xs`. `over=None` is the first dim.
    """
    _check_callable("scan", step)
    check_name(over)
    if length is None and not flatten(xs):
        raise TypeError("scan() needs tensors in xs, or a length")
    if (
        not isinstance(length, TracedNumber | None)
        and (length := operator.index(length)) < 0
    ):
        raise NamedError(f"scan() needs a length of 0 or more, not {length}")
    inputs = xs if get_mode().trace else _hide_length(xs, over)

    def run(trace: Trace) -> tuple[Any, Any]:
        start = Carry(trace, "scan()", carry)
        return _scan(trace, step, start, inputs, over, bool(reverse), length)

    return run_traced("scan", run, step, ((carry, xs), {}))  # type: ignore[no-any-return]


def _cond(
    trace: Trace, test: object, branches: Sequence[Callable[..., Any]], operands: Any
) -> Any:
    condition = _to_condition(trace, "cond()", test)
    nouns = "the result of if_true", "the result of if_false"
    with ExitStack() as stack:
        bodies = [Body(trace, stack) for _ in branches]
        trees, found = [], []
        for body, branch in zip(bodies, branches, strict=True):
            with body.entered():
                copies = [
                    snapshot(trace, to_operand(x)) if is_array(x) else x
                    for x in flatten(operands).values()
                ]
                trees.append(branch(*unflatten(operands, copies)))
                found.append({k: to_operand(x) for k, x in flatten(trees[-1]).items()})
        found[1] = match("cond()", found[0], found[1], nouns)
        # A number takes the type of a tensor in the other branch.
        for body, own, other in zip(bodies, found, found[::-1], strict=True):
            with body.entered():
                for path, x in own.items():
                    element = getattr(other[path], "dtype", None)
                    if isinstance(other[path], float) and not isinstance(x, Tensor):
                        element = dtypes.float32
                    own[path] = snapshot(trace, to_tensor(x, element))
        merged = [
            merge(
                trace,
                "cond()",
                (found[0][path], found[1][path]),
                [noun + f" at {path}" * bool(path) for noun in nouns],
            )
            for path in found[0]
        ]
        endings = []
        for body, own in zip(bodies, found, strict=True):
            with body.entered():
                values = [
                    conform(trace, x, type)
                    for x, (type, _) in zip(own.values(), merged, strict=True)
                ]
            endings.append((body, "scf.yield", values))
        specs = [to_spec(type) for type, _ in merged]
        results = add_op(trace, "scf.if", ["cond()"], [[condition]], {}, specs, endings)
    tensors = [
        trace.wrap(*result, origins)
        for result, (_, origins) in zip(results, merged, strict=True)
    ]
    return unflatten(trees[0], tensors)


@hides_frames
def cond(
    test: Any, if_true: Callable[..., Any], if_false: Callable[..., Any], *operands: Any
) -> Any:
    """[Runs](docs/python/control-flow.md#cond) `if_true(*operands)` if `test` holds,
    and otherwise `if_false(*operands)`.

    `test` has one element. Both must give trees of the same structure, sizes and names.
    """
    _check_callable("cond", if_true, if_false)
    if isinstance(test, bool | int | np.bool_) and not get_mode().trace:
        # As an argument, so that one program serves both.
        test = copy_from_numpy(np.asarray(bool(test)), dtypes.CPU)
    return run_traced(
        "cond",
        lambda trace: _cond(trace, test, [if_true, if_false], operands),
        if_true,
        (operands, {}),
    )


def _keep_sizes(trace: Trace, carry: Carry, values: Sequence[int]) -> list[int]:
    """`values`, checked to have the dynamic sizes that the carry started with."""
    checked = []
    for value, first, title in zip(
        values, carry.tensors.values(), carry.get_titles(), strict=True
    ):
        shape = first._type.shape
        sizes = [trace.get_size(first, dim) for dim, n in enumerate(shape) if n is None]
        if sizes:
            check = op(
                "expand", sizes=Integers(DYNAMIC if n is None else n for n in shape)
            )
            tensor = trace.wrap(value, to_spec(first._type), first._origins)
            value = trace.get_value(
                view(check.called("while_loop()", title), [tensor], sizes)
            )
        checked.append(value)
    return checked


def _while_loop(
    trace: Trace, test: Callable[[Any], Any], step: Callable[[Any], Any], carry: Carry
) -> Any:
    #: One more value, which counts the trips, once a random op has asked for that.
    counters: list[_TypeSpec] = []

    def get_trip(body: Body) -> TracedNumber:
        if len(body.arguments) > len(carry.tensors):
            return TracedNumber(trace, body.arguments[-1], False)
        counters[:] = [_INDEX]
        return TracedNumber(trace, trace.get_index(0), False)

    count = len(carry.tensors)
    while True:
        specs = carry.get_specs() + counters
        # Ahead of the loop, where the compiler can size its buffers by them.
        for x in carry.tensors.values():
            _ = x.shape
        with ExitStack() as stack:
            before, after = Body(trace, stack, specs), Body(trace, stack, specs)
            with before.entered(functools.partial(get_trip, before)):
                values = _keep_sizes(trace, carry, before.arguments[:count])
                holds = _to_condition(trace, "while_loop()", test(carry.wrap(values)))
            with after.entered(functools.partial(get_trip, after)):
                values = _keep_sizes(trace, carry, after.arguments[:count])
                yielded = carry.take(step(carry.wrap(values)))
                for trip in after.arguments[count:]:
                    yielded.append(
                        trace.get_value(TracedNumber(trace, trip, False) + 1)
                    )
            if carry.refine() or len(specs) != count + len(counters):
                continue
            results = add_op(
                trace,
                "scf.while",
                ["while_loop()", *carry.get_titles()],
                [carry.get_values() + [trace.get_index(0) for _ in counters]],
                {},
                specs,
                [
                    (before, "scf.condition", [holds, *before.arguments]),
                    (after, "scf.yield", yielded),
                ],
            )
        return carry.wrap(_keep_sizes(trace, carry, [x for x, _ in results[:count]]))


@hides_frames
def while_loop(
    test: Callable[[Any], Any], body: Callable[[Any], Any], carry: Any
) -> Any:
    """[Repeats](docs/python/control-flow.md#while_loop) `carry = body(carry)` while
    `test(carry)` holds, and gives the last carry.

    It has no gradient; `scan` has.
    """
    _check_callable("while_loop", test, body)
    return run_traced(
        "while_loop",
        lambda trace: _while_loop(
            trace, test, body, Carry(trace, "while_loop()", carry)
        ),
        body,
        ((carry,), {}),
    )
