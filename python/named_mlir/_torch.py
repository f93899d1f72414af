"""Lets PyTorch's autograd go through a compiled function."""

from __future__ import annotations

import dataclasses
import functools
import importlib
import inspect
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ._dispatch import alias, get_mode
from ._errors import NamedError
from ._exchange import from_array, from_foreign
from ._jit import JitFunction
from ._native import Array
from ._random import next_seed, take_seeds
from ._tensor import Tensor
from ._traced import Program, Purpose
from ._transforms import Call, pull_back, watch
from ._trees import (
    get_attributes,
    is_array,
    list_tensors,
    map_leaves,
    replace_tensors,
)

Names = Sequence[str | None] | None


def _get_torch() -> Any:
    return importlib.import_module("torch")


def _to_tensor(leaf: Any, names: Names) -> Tensor:
    if isinstance(leaf, _get_torch().Tensor):
        leaf = leaf.detach().resolve_neg()
    tensor = leaf if isinstance(leaf, Tensor) else from_foreign(leaf)
    return tensor.refine_names(*names) if names else tensor


def _differentiate(source: str, outputs: Sequence[int]) -> Callable[..., Any]:
    """The way back through the MLIR that ran, whatever its Python would do now."""

    def pull(
        inputs: Sequence[Tensor | None],
        wanted: Sequence[bool],
        gradients: Sequence[Tensor | None],
    ) -> list[Tensor]:
        """An input of None is a seed, and a gradient of None is that of no use."""
        trace = get_mode().trace
        assert trace
        pairs = list(zip(inputs, wanted, strict=True))
        operands = [watch(trace, x) if x is not None and w else x for x, w in pairs]
        values = [
            trace.get_value(next_seed(None) if x is None else alias(x))
            for x in operands
        ]
        if trace.shard:
            values.append(trace.get_index(0))  # See `Sharding`.
        called = trace.graph.add_call(source, "forward", values)
        used = [
            (trace.wrap(*called[index], gradient._origins), gradient)
            for index, gradient in zip(outputs, gradients, strict=True)
            if gradient is not None
        ]
        watched: Any = [x for x, w in zip(operands, wanted, strict=True) if w]
        return pull_back(trace, [y for y, _ in used], [g for _, g in used], watched)

    return pull


class _Bridge:
    """A compiled function. The way back through each of its programs is another."""

    def __init__(
        self, like: JitFunction[..., Any], function: Callable[..., Any]
    ) -> None:
        self.compiled = like._copy(function, Purpose.AUTOGRAD)
        self._backs: weakref.WeakKeyDictionary[Program, _Bridge]
        self._backs = weakref.WeakKeyDictionary()

    def get_back(self, program: Program) -> _Bridge:
        if program not in self._backs:
            pull = _differentiate(program.source, program.list_tensor_results())
            self._backs[program] = back = _Bridge(self.compiled, pull)
            back.compiled._shard = program.shard
        return self._backs[program]

    def run(self, call: Call, names: Sequence[Names], seeds: Sequence[int] = ()) -> Any:
        """Takes and gives PyTorch's tensors. `names` has an entry for each leaf."""
        leaves = list_tensors(call, is_array)
        tensors = list(map(_to_tensor, leaves, names))
        args, kwargs = replace_tensors(call, tensors, is_array)
        program, inputs = self.compiled._look_up(args, kwargs)
        with take_seeds(_draw_seeds(seeds)):
            supplied = program.supply()
        returned = program.run(inputs, supplied)
        node = _Node(self, program, names, supplied, list_tensors(returned))
        return replace_tensors(returned, _get_function().apply(node, *leaves))


def _draw_seeds(given: Sequence[int]) -> Iterator[int]:
    """From PyTorch's generator, which its checkpoints know how to rewind."""
    yield from given
    while True:
        yield int(_get_torch().randint(2**62, ()))


class _Node:
    """One call, as autograd keeps it. PyTorch's tensors stay with PyTorch."""

    def __init__(
        self,
        bridge: _Bridge,
        program: Program,
        names: Sequence[Names],
        supplied: Sequence[Any],
        results: list[Tensor],
    ) -> None:
        self._bridge, self._program, self._names = bridge, program, names
        self._supplied, self._results = supplied, results
        self._result_names = [result.names for result in results]
        self._others: list[Any] = []

    def forward(self, context: Any, leaves: Sequence[Any]) -> tuple[Any, ...]:
        torch = _get_torch()
        context.set_materialize_grads(False)
        context.save_for_backward(*[x for x in leaves if isinstance(x, torch.Tensor)])
        self._others = [None if isinstance(x, torch.Tensor) else x for x in leaves]
        results, self._results = self._results, []
        return tuple([torch.from_dlpack(x) for x in results])

    def backward(self, context: Any, gradients: Sequence[Any]) -> list[Any]:
        saved = iter(context.saved_tensors)
        inputs = [next(saved) if x is None else x for x in self._others]
        names, seeds = [*self._names], []
        for value in self._supplied:
            if isinstance(value, int):
                inputs.append(None)
                seeds.append(value)
            else:
                inputs.append(from_array(value) if isinstance(value, Array) else value)
                names.append(None)
        names += [
            dims
            for dims, gradient in zip(self._result_names, gradients, strict=True)
            if gradient is not None
        ]
        wanted = context.needs_input_grad[1:]
        args = inputs, [*wanted, *[False] * len(self._supplied)], gradients
        found = iter(self._bridge.get_back(self._program).run((args, {}), names, seeds))
        return [next(found) if wants else None for wants in wanted]


@functools.cache
def _get_function() -> Any:
    def forward(context: Any, node: _Node, *leaves: Any) -> tuple[Any, ...]:
        context.node = node
        return node.forward(context, leaves)

    def backward(context: Any, *gradients: Any) -> tuple[Any, ...]:
        return None, *context.node.backward(context, gradients)

    base = _get_torch().autograd.Function
    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    return type(base)("NamedFunction", (base,), methods)


def _pair_names(value: Any, names: Any) -> Iterator[Names]:
    """The entry of `names` for each leaf of `value`."""
    if dataclasses.is_dataclass(value) and isinstance(names, Mapping):
        value = get_attributes(value)
    if names is None or value is None:
        yield from [None] * len(list_tensors(value, is_array))
    elif is_array(value):
        yield (names,) if isinstance(names, str) else names
    elif isinstance(value, dict) and isinstance(names, Mapping):
        if unknown := [key for key in names if key not in value]:
            raise NamedError(f"names= has the keys {unknown}, which the argument lacks")
        for key, item in value.items():
            yield from _pair_names(item, names.get(key))
    elif isinstance(value, tuple | list) and isinstance(names, tuple | list):
        if len(names) > len(value):
            raise NamedError(f"names= has {len(names)} entries for {len(value)} items")
        for index, item in enumerate(value):
            yield from _pair_names(item, names[index] if index < len(names) else None)
    else:
        raise NamedError(f"names= has {names!r} for a {type(value).__name__}")


def _unpack(value: Any) -> Any:
    nn = _get_torch().nn
    if isinstance(value, nn.ParameterDict):
        return dict(value)
    return list(value) if isinstance(value, nn.ParameterList) else value


class _TorchFunction:
    def __init__(
        self, function: Callable[..., Any], names: Sequence[Any] | None
    ) -> None:
        functools.update_wrapper(self, function, updated=())
        self._given = function, names
        if not isinstance(function, JitFunction):
            function = JitFunction(function, (), None)
        self._bridge = _Bridge(function, function._function)
        self._signature = inspect.signature(function._function) if names else None

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self._signature:
            bound = self._signature.bind(*args, **kwargs)
            bound.apply_defaults()
            args, kwargs = bound.args, bound.kwargs
        call = map_leaves(_unpack, (args, kwargs))
        return self._bridge.run(call, list(_pair_names(call, [self._given[1]])))

    def __reduce__(self) -> tuple[Any, ...]:
        return to_torch, self._given


def to_torch(
    function: Callable[..., Any], names: Sequence[Any] | None = None
) -> Callable[..., Any]:
    """`function`, compiled, for [PyTorch's tensors and autograd](gradients.md#pytorch).

    `names` has an entry for each of the first parameters: None, the names of a tensor,
    or for a container a list or dict of entries.
    """
    return _TorchFunction(function, names)
