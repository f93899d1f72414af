"""Gradients and batching. Both rewrite the ops that a function adds to a trace."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._core import dtypes
from .._core.errors import NamedError, TracingError, hides_frames
from .._core.exchange import is_foreign_array
from .._core.names import check_name
from .._core.pickles import pickled_in
from .._core.tensor import Tensor
from .._core.trees import list_tensors, map_leaves, replace_tensors
from .._dispatch.dispatch import alias, cast, get_mode, to_operand, view
from .._ir.foreign import from_foreign
from .._ir.graph import op, to_spec
from .._ir.trace import Trace
from .function import run_once

Call = tuple[Sequence[Any], dict[str, Any]]


Body = Callable[[Trace, Callable[..., Any], Call], Any]


def _take_array(value: object) -> Any:
    if type(value) is np.ndarray:
        return from_foreign(value)
    return to_operand(value) if is_foreign_array(value) else value


def run_traced(
    title: str, body: Callable[[Trace], Any], function: Callable[..., Any], call: Call
) -> Any:
    """Runs `body` in the current trace, or else in one of its own.

    `title` is what the user has called, and `body` calls their `function` on `call`.
    """
    if trace := get_mode().trace:
        return body(trace)
    try:
        return run_once(lambda: run_traced(title, body, function, call), function, call)
    except TracingError as error:
        # The rules are those of `jit`, which the user has not called.
        error.args = (str(error).replace("named_mlir.jit", f"named_mlir.{title}"),)
        raise


@pickled_in("_transforms")
@hides_frames
def _run(body: Body, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    call = args, kwargs
    return run_traced(
        "grad" if isinstance(body, _Gradient) else "vmap",
        lambda trace: body(trace, function, map_leaves(_take_array, call)),
        function,
        call,
    )


def _transform(
    title: str, function: Callable[..., Any], body: Body
) -> Callable[..., Any]:
    """Wraps `function`. The result can be pickled if `function` and `body` can."""
    if not callable(function):
        raise TypeError(f"{title}() needs a function, not {type(function).__name__}")
    transformed = functools.partial(_run, body, function)
    return functools.update_wrapper(transformed, function, updated=())


def _is_float(tensor: Tensor) -> bool:
    return tensor._type.dtype.is_floating_point


def take_float(value: object) -> Any:
    """A float as a tensor to differentiate by; anything else as it is."""
    if not isinstance(value, float | np.floating):
        return value
    name = getattr(value, "dtype", np.dtype("float32")).name
    return cast(float(value), dtypes.find_dtype(name))


def watch(trace: Trace, tensor: Tensor) -> Tensor:
    """A new value for `tensor` to differentiate by. Its other uses stay constants."""
    if not _is_float(tensor):
        raise NamedError(
            f"gradients need tensors of floats, not one of {tensor.dtype} with the "
            f"dims {tensor.names}; pass it in an argument that argnums does not list"
        )
    value = trace.get_value(view(op("refine_names", names=("...",)), [tensor]))
    watched = trace.wrap(value, to_spec(tensor._type), tensor._origins, is_input=True)
    return trace.stand_in(watched, tensor)


def pull_back(
    trace: Trace,
    outputs: Sequence[Tensor],
    seeds: Sequence[Tensor] | None,
    inputs: Sequence[Tensor],
) -> list[Tensor]:
    """The gradients for `inputs`, which `watch` gave. Seeds are ones by default."""
    trace.move_to_caller()
    found = trace.graph.add_gradients(
        [trace.get_value(y) for y in outputs],
        None if seeds is None else [trace.get_value(seed) for seed in seeds],
        [trace.get_value(x) for x in inputs],
    )
    return [
        trace.wrap(*gradient, x._origins)
        for gradient, x in zip(trace.check_result(*found), inputs, strict=True)
    ]


def _check_loss(loss: object) -> Tensor:
    if isinstance(loss, Tensor) and _is_float(loss) and not loss._type.shape:
        return loss
    found = f"a {type(loss).__name__}; with has_aux=True it may return a pair"
    if isinstance(loss, Tensor):
        found = f"one of {loss.dtype} with the dims {loss.names}"
    raise NamedError(
        f"a function under named_mlir.grad must return a float tensor of rank 0, not "
        f"{found}"
    )


def _select(argnums: Sequence[int], count: int) -> list[int]:
    for index in argnums:
        if not -count <= index < count:
            raise TypeError(
                f"argnums lists {index}, but there are {count} positional arguments"
            )
    chosen = [index % count for index in argnums]
    if len(set(chosen)) != len(chosen):
        raise TypeError(f"argnums lists an argument twice: {tuple(argnums)}")
    return chosen


@pickled_in("_transforms")
class _Gradient:
    def __init__(
        self, argnums: int | Sequence[int], has_aux: bool, with_value: bool
    ) -> None:
        self._is_list = isinstance(argnums, Sequence)
        listed: Any = argnums if self._is_list else [argnums]
        self._argnums = [operator.index(index) for index in listed]
        self._has_aux, self._with_value = has_aux, with_value

    def __call__(self, trace: Trace, function: Callable[..., Any], call: Call) -> Any:
        args, kwargs = list(call[0]), call[1]
        layouts, inputs = [], []
        for index in _select(self._argnums, len(args)):
            args[index] = take_float(args[index])
            if not (tensors := list_tensors(args[index])):
                raise TypeError(f"argument {index} has no tensor to differentiate by")
            layouts.append(args[index])
            watched = [watch(trace, tensor) for tensor in tensors]
            args[index] = replace_tensors(args[index], map(alias, watched))
            inputs += watched
        returned = function(*args, **kwargs)
        is_pair = isinstance(returned, tuple | list) and len(returned) == 2
        if self._has_aux and not is_pair:
            raise NamedError("with has_aux=True, the function must return a pair")
        loss = _check_loss(returned[0] if self._has_aux else returned)
        found = iter(pull_back(trace, [loss], None, inputs))
        trees = map_leaves(
            lambda x: next(found) if isinstance(x, Tensor) else None, tuple(layouts)
        )
        gradients = trees if self._is_list else trees[0]
        if self._with_value:
            return returned, gradients
        return (gradients, returned[1]) if self._has_aux else gradients


@hides_frames
def grad(
    function: Callable[..., Any],
    argnums: int | Sequence[int] = 0,
    *,
    has_aux: bool = False,
) -> Callable[..., Any]:
    """The [gradient](docs/python/transformations.md#gradients) of `function`, which
    gives a float tensor of rank 0.

    It has the containers, names and sizes of the argument `argnums`, or is a tuple if
    that is one. With `has_aux`, `function` gives a pair, whose second item follows the
    gradient.
    """
    return _transform("grad", function, _Gradient(argnums, has_aux, with_value=False))


@hides_frames
def value_and_grad(
    function: Callable[..., Any],
    argnums: int | Sequence[int] = 0,
    *,
    has_aux: bool = False,
) -> Callable[..., Any]:
    """As `grad`, but gives a pair: what `function` returns, and the gradient."""
    return _transform("grad", function, _Gradient(argnums, has_aux, with_value=True))


@pickled_in("_transforms")
def _run_batched(
    name: str, trace: Trace, function: Callable[..., Any], call: Call
) -> Any:
    tensors = list_tensors(call)
    batches = [tensor for tensor in tensors if name in tensor._type.names]
    if not batches:
        names = [tensor._type.names for tensor in tensors]
        raise NamedError(f"vmap() finds no dim {name!r} among the arguments' {names}")
    trace.move_to_caller()
    added = trace.graph.add_examples([trace.get_value(x) for x in batches], name)
    examples = [value for value, _ in added]
    unused = iter(added)

    def take_example(tensor: Tensor) -> Tensor:
        if name not in tensor._type.names:
            found = trace.get_value(tensor), to_spec(tensor._type)
            origins = tensor._origins
        else:
            dim = tensor._type.names.index(name)
            found = next(unused)
            origins = tensor._origins[:dim] + tensor._origins[dim + 1 :]
        return trace.stand_in(trace.wrap(*found, origins, is_input=True), tensor)

    try:
        args, kwargs = replace_tensors(call, map(take_example, tensors))
        returned = function(*args, **kwargs)
        outputs = list_tensors(returned)
        values = [trace.get_value(output) for output in outputs]
        results = trace.check_result(
            *trace.graph.batch_examples(examples, name, values)
        )
    finally:
        trace.graph.discard_examples(examples)
    first = batches[0]._origins[batches[0]._type.names.index(name)]
    return replace_tensors(
        returned,
        (
            trace.wrap(*result, (first, *output._origins))
            for result, output in zip(results, outputs, strict=True)
        ),
    )


@hides_frames
def vmap(function: Callable[..., Any], dim: str) -> Callable[..., Any]:
    """[Runs](docs/python/transformations.md#batching) `function`, which is for one
    example, over the dim `dim`.

    That dim is hidden in whichever arguments have it, and is the first of each result.
    """
    if not isinstance(dim, str):
        raise TypeError(f"vmap() needs the name of a dim, not {dim!r}")
    check_name(dim)
    return _transform("vmap", function, functools.partial(_run_batched, dim))
