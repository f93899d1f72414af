"""Lets PyTorch's autograd go through a compiled function."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from ._dispatch import alias, get_mode
from ._errors import NamedError
from ._exchange import from_foreign
from ._jit import JitFunction
from ._random import repeat_seeds
from ._tensor import Tensor
from ._transforms import Call, is_float, pull_back, watch
from ._trees import is_foreign_array, list_tensors, map_leaves, replace_tensors

Names = Sequence[str | None] | None


def _is_torch(value: object) -> bool:
    return isinstance(value, importlib.import_module("torch").Tensor)


def _is_leaf(value: object) -> bool:
    return isinstance(value, Tensor) or is_foreign_array(value)


def _list_leaves(value: Any) -> list[Any]:
    leaves: list[Any] = []
    map_leaves(lambda x: leaves.append(x) if _is_leaf(x) else None, value)
    return leaves


def _replace_leaves(value: Any, leaves: Sequence[Any]) -> Any:
    unused = iter(leaves)
    return map_leaves(lambda x: next(unused) if _is_leaf(x) else x, value)


class _Bridge:
    """A compiled function of one `Call`. Its gradient is another, and so on."""

    def __init__(self, compiled: JitFunction[..., Any]) -> None:
        self.compiled = compiled

    @functools.cached_property
    def backward(self) -> _Bridge:
        def pull(call: Call, wanted: Sequence[bool], seeds: Sequence[Tensor]) -> Any:
            trace = get_mode().trace
            assert trace
            pairs = list(zip(list_tensors(call), wanted, strict=True))
            tensors = [watch(trace, x) if wants else x for x, wants in pairs]
            args, kwargs = replace_tensors(call, map(alias, tensors))
            with trace.differentiating():
                outputs = list_tensors(self.compiled(*args, **kwargs))
            inputs = [x for x, wants in zip(tensors, wanted, strict=True) if wants]
            return pull_back(trace, list(filter(is_float, outputs)), seeds, inputs)

        return _Bridge(self.compiled._with_function(pull))

    def run(self, call: Call, names: Sequence[Names], seeds: list[int]) -> Any:
        """Takes and gives PyTorch's tensors. `names` has an entry for each leaf."""
        node = _Node(self, call, names, seeds)
        outputs = _get_function().apply(node, *_list_leaves(call))
        returned, node.returned = node.returned, None
        return replace_tensors(returned, outputs)


class _Node:
    """One call, as autograd keeps it. Its tensors stay with PyTorch."""

    def __init__(
        self, bridge: _Bridge, call: Call, names: Sequence[Names], seeds: list[int]
    ) -> None:
        self.bridge, self.names, self.seeds = bridge, names, seeds
        self.call = map_leaves(lambda x: x.new_empty(0) if _is_torch(x) else x, call)
        self.returned: Any = None
        #: For each output, its names if it has a gradient.
        self.outputs: list[Names] = []

    def forward(self, context: Any, leaves: Sequence[Any]) -> tuple[Any, ...]:
        torch = importlib.import_module("torch")
        tensors = []
        for leaf, names in zip(leaves, self.names, strict=True):
            array = leaf.detach() if _is_torch(leaf) else leaf
            tensor = array if isinstance(array, Tensor) else from_foreign(array)
            tensors.append(tensor.refine_names(*names) if names else tensor)
        args, kwargs = _replace_leaves(self.call, tensors)
        with repeat_seeds(self.seeds):
            self.returned = self.bridge.compiled(*args, **kwargs)
        results = list_tensors(self.returned)
        self.outputs = [x.names if is_float(x) else None for x in results]
        context.save_for_backward(*filter(_is_torch, leaves))
        return tuple([torch.from_dlpack(x) for x in results])

    def backward(self, context: Any, gradients: Sequence[Any]) -> list[Any]:
        saved = iter(context.saved_tensors)
        leaves = [next(saved) if _is_torch(x) else x for x in _list_leaves(self.call)]
        wanted = tuple(context.needs_input_grad[1:])
        given = [
            (gradient, names)
            for gradient, names in zip(gradients, self.outputs, strict=True)
            if names is not None
        ]
        args = _replace_leaves(self.call, leaves), wanted, [x for x, _ in given]
        names = [*self.names, *[names for _, names in given]]
        found = iter(self.bridge.backward.run((args, {}), names, self.seeds))
        return [next(found) if wants else None for wants in wanted]


@functools.cache
def _get_function() -> Any:
    def forward(context: Any, node: _Node, *leaves: Any) -> tuple[Any, ...]:
        context.node = node
        return node.forward(context, leaves)

    def backward(context: Any, *gradients: Any) -> tuple[Any, ...]:
        return None, *context.node.backward(context, gradients)

    base = importlib.import_module("torch").autograd.Function
    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    return type(base)("NamedFunction", (base,), methods)


def _pair_names(value: Any, names: Any) -> Iterator[Names]:
    """The entry of `names` for each leaf of `value`."""
    if names is None:
        yield from [None] * len(_list_leaves(value))
    elif _is_leaf(value):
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


def to_torch(
    function: Callable[..., Any], names: Sequence[Any] | None = None
) -> Callable[..., Any]:
    """`function`, compiled, for [PyTorch's tensors and autograd](gradients.md#pytorch).

    `names` has an entry for each of the first positional arguments: None, the names of
    a tensor, or a list or dict of entries.
    """
    if not isinstance(function, JitFunction):
        function = JitFunction(function, (), None)
    bridge = _Bridge(function)

    @functools.wraps(function, updated=())
    def run(*args: Any, **kwargs: Any) -> Any:
        entries = list(_pair_names((args, kwargs), [names]))
        return bridge.run((args, kwargs), entries, [])

    return run
