# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
"""`vjp`: a function's results, and a function that gives gradients from theirs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from .._core.errors import NamedError, hides_frames
from .._core.exchange import from_array
from .._core.tensor import Tensor
from .._core.trees import is_array, list_tensors, map_leaves, replace_tensors
from .._dispatch.dispatch import alias, cast, clone, get_mode, to_operand
from .._ir.trace import Trace
from .._native import Array
from .function import JitFunction
from .program import Purpose
from .regions import Leaves, flatten, merge, snapshot, to_tensor
from .transforms import pull_back, run_traced, take_float, watch


def _has_gradient(value: object) -> bool:
    return isinstance(value, Tensor) and value.dtype.is_floating_point


def _split(returned: Any, has_aux: bool) -> Any:
    """The part of what the function returned that is differentiated."""
    if has_aux and not (isinstance(returned, tuple | list) and len(returned) == 2):
        raise NamedError("with has_aux=True, the function must return a pair")
    return returned[0] if has_aux else returned


def _pull(
    trace: Trace, outputs: Leaves, cotangent: Any, args: Any, inputs: Sequence[Tensor]
) -> Any:
    """The gradients of `args`, whose float tensors are watched as `inputs`."""
    given = flatten(cotangent)
    if extra := [path for path in given if path not in outputs]:
        raise NamedError(
            "the function from vjp() needs gradients in the structure of the result, "
            + (f"which has nothing at {extra[0]}" if extra[0] else "not one tensor")
        )
    paths = [path for path in given if _has_gradient(outputs[path])]
    seeds = []
    for path in paths:
        y = outputs[path]
        seeds.append(cast(to_tensor(given[path], y.dtype), y.dtype))
        nouns = [x + f" at {path}" * bool(path) for x in ("the result", "its gradient")]
        merge(trace, "vjp()", (y, seeds[-1]), nouns)
    found = iter(pull_back(trace, [outputs[path] for path in paths], seeds, inputs))
    return map_leaves(lambda x: next(found) if _has_gradient(x) else None, args)


def _trace_vjp(
    trace: Trace, function: Callable[..., Any], args: Any, has_aux: bool
) -> tuple[Any, Callable[[Any], Any]]:
    inputs = [watch(trace, x) for x in list_tensors(args, _has_gradient)]
    returned = function(*replace_tensors(args, map(alias, inputs), _has_gradient))
    outputs = {
        path: snapshot(trace, y) if isinstance(y, Tensor) else y
        for path, y in flatten(_split(returned, has_aux)).items()
    }
    return returned, lambda cotangent: _pull(trace, outputs, cotangent, args, inputs)


def _run_vjp(
    function: Callable[..., Any], args: Any, has_aux: bool
) -> tuple[Any, Callable[[Any], Any]]:
    """The backward pass runs the same program again, on copies and the same seeds."""
    given = list_tensors(args)

    def forward(*tensors: Tensor) -> Any:
        return function(*replace_tensors(args, tensors))

    compiled = JitFunction(forward, (), None)._copy(forward, Purpose.AUTOGRAD)
    program, tensors = compiled._look_up(given, {})
    supplied = program.supply()
    kept = [from_array(x) if isinstance(x, Array) else x for x in [*tensors, *supplied]]
    kept = [clone(x) if isinstance(x, Tensor) else x for x in kept]
    returned = program.run(tensors, supplied)
    _split(returned, has_aux)
    layout = map_leaves(lambda x: x, returned)

    def replay(*tensors: Tensor) -> Any:
        trace = get_mode().trace
        assert trace
        operands = [
            x if isinstance(x, Tensor) else trace.add_integer(x.__int__)
            for x in [*tensors, *kept[len(given) :]]
        ]
        values = list(map(trace.get_value, operands))
        called = trace.graph.add_call(program.source, "forward", values)
        results = [
            trace.wrap(*called[index], y._origins)
            for index, y in zip(
                program.list_tensor_results(), list_tensors(layout), strict=True
            )
        ]
        return replace_tensors(layout, results)

    def backward(trace: Trace, cotangent: Any) -> Any:
        _, pull = _trace_vjp(trace, replay, kept[: len(given)], has_aux)
        found = iter(pull(cotangent))
        return map_leaves(
            lambda x: next(found) if isinstance(x, Tensor) else None, args
        )

    return returned, lambda cotangent: run_traced(
        "vjp", lambda trace: backward(trace, cotangent), function, (args, {})
    )


@hides_frames
def vjp(function: Callable[..., Any], /, *args: Any, has_aux: bool = False) -> Any:
    """`function(*args)`, and a [function](docs/python/transformations.md#gradients)
    from the gradient of that to a tuple with the gradient of each argument.

    With `has_aux`, `function` gives a pair, whose second item comes third here.
    """
    if not callable(function):
        raise TypeError(f"vjp() needs a function, not {type(function).__name__}")
    args = map_leaves(lambda x: to_operand(x) if is_array(x) else x, args)
    args = tuple(map(take_float, args))
    trace = get_mode().trace
    returned, pull = (
        _trace_vjp(trace, function, args, has_aux)
        if trace
        else _run_vjp(function, args, has_aux)
    )
    pull = hides_frames(pull)
    return (returned[0], pull, returned[1]) if has_aux else (returned, pull)
