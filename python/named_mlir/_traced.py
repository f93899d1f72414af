"""A function as it is traced for one kind of arguments, and then compiled."""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _native, _types
from ._aliases import SharedResults, take_views
from ._cache import Cache
from ._dispatch import in_mode
from ._eager import get_default_target
from ._errors import Line, TracingError
from ._exchange import to_number
from ._graph import Output, Source
from ._native import Array
from ._numbers import TracedNumber
from ._parts import Part, make_split, take_part
from ._tensor import Tensor, get_array
from ._trace import Trace
from ._trees import flatten, is_foreign_array, map_leaves
from ._types import TensorType


class _Slot:
    """The place of a result in what the function returns."""

    def __init__(self, index: int, views: Sequence[Any], output: Output | None) -> None:
        #: `output` is None for a number.
        self.index, self.views, self.output = index, views, output
        #: The result with the size of the sharded dim, if that is dynamic.
        self.size: int | None = None


class Traced:
    """A function's ops for one kind of arguments, and how to read its results."""

    def __init__(
        self,
        function: Callable[..., Any],
        call: tuple[Sequence[Any], dict[str, Any]],
        tensors: Sequence[Tensor],
        types: Sequence[TensorType],
        to_run: bool,
        shard: str | None,
    ) -> None:
        """If it is `to_run`, the graph's results are what a call needs."""
        self.trace = trace = Trace("main")
        trace.shard = shard
        # Copies of the origins, whose identity then tells where a name came in.
        inputs = [
            trace.add_argument(type, tuple([x and Line(*x) for x in tensor._origins]))
            for tensor, type in zip(tensors, types, strict=True)
        ]
        self._sources: dict[int, Source] = {
            id(origin): (index, dim)
            for index, tensor in enumerate(inputs)
            for dim, origin in enumerate(tensor._origins)
            if origin
        }
        unused = iter(inputs)
        call = map_leaves(
            lambda x: (
                next(unused) if isinstance(x, Tensor) or is_foreign_array(x) else x
            ),
            call,
        )
        before = self._identify(call)
        try:
            with in_mode(trace=trace):
                returned = function(*call[0], **call[1])
            if self._identify(call) != before:
                raise TracingError(
                    "a function under named_mlir.jit cannot change the containers "
                    "that it is given; return the new one"
                )
            results: list[Tensor | TracedNumber] = []
            map_leaves(lambda x: self._collect(x, results), returned)
            trace.check_followed()
            values: list[int] = []

            def add_result(result: Tensor | TracedNumber) -> int:
                values.append(trace.get_value(result))
                return len(values) - 1

            if to_run and not trace.shard:
                recipes = SharedResults(trace, results, add_result).recipes
            else:
                recipes = [(add_result(result), []) for result in results]
            slots = [
                _Slot(*recipe, self._describe(x, inputs))
                for recipe, x in zip(recipes, results, strict=True)
            ]
            if to_run:
                self.bounds = [(add_result(x), element) for x, element in trace.bounds]
                for slot, result in zip(slots, results, strict=True):
                    if (size := self._find_dynamic_size(result)) is not None:
                        slot.size = add_result(size)
        finally:
            trace.is_open = False
        trace.graph.finish(values)
        trace.check_history()
        #: For each argument and then each result: the dim that is split, or -1.
        self.parts: list[int] = []
        #: The arguments and dims whose whole sizes follow all arguments.
        self.sized: list[tuple[int, int]] = []
        if trace.shard:
            ranks = _native.join_job()[1]
            parts = trace.settle(*trace.graph.shard(trace.shard, ranks))
            self.parts = parts if ranks > 1 else []
            self.sized = [
                (index, dim)
                for index, dim in enumerate(parts[: len(types)])
                if dim >= 0 and types[index].shape[dim] is None
            ]
        unfilled = iter(slots)
        self.template = map_leaves(
            lambda x: next(unfilled) if isinstance(x, Tensor | TracedNumber) else x,
            returned,
        )

    def _find_dynamic_size(self, result: Tensor | TracedNumber) -> TracedNumber | None:
        """That of the sharded dim, which a part does not show."""
        name = self.trace.shard
        if not (name and isinstance(result, Tensor) and name in result._type.names):
            return None
        dim = result._type.names.index(name)
        is_dynamic = result._type.shape[dim] is None
        return self.trace.get_size(result, dim) if is_dynamic else None

    @staticmethod
    def _identify(call: object) -> list[object]:
        key: list[object] = []
        tensors: list[Tensor] = []
        flatten([call], key, tensors, with_cached=False)
        return key + [id(tensor) for tensor in tensors]

    @staticmethod
    def _collect(value: object, results: list[Tensor | TracedNumber]) -> object:
        if isinstance(value, Tensor | TracedNumber):
            results.append(value)
        elif not isinstance(value, _CONSTANTS):
            raise TracingError(
                "a function under named_mlir.jit cannot return a "
                f"{type(value).__name__}; it may return tensors, numbers, strings and "
                "None, in tuples, lists, dicts and dataclasses"
            )
        return value

    def _describe(
        self, result: Tensor | TracedNumber, inputs: Sequence[Tensor]
    ) -> Output | None:
        if isinstance(result, TracedNumber):
            return None
        sources = [self._sources.get(id(x), x) for x in result._origins]
        type = result._type._replace(device=self.trace.device)
        return Output(type, sources, inputs)


_CONSTANTS = (int, float, str, bytes, type(None), _types.dtype, np.generic, enum.Enum)


class Program:
    """A traced function, compiled."""

    def __init__(self, traced: Traced, target: str | None) -> None:
        device = traced.trace.device
        self.on_device = device != _types.CPU
        if self.on_device and target in (None, "cuda"):
            target = device
        self.executable = _native.compile(
            traced.trace.graph.get_bytecode(False),
            entry="main",
            target=target or get_default_target(),
            optimize=True,
            strict=False,
        )
        self.suppliers, self.template = traced.trace.suppliers, traced.template
        self.bounds, self.parts, self.sized = traced.bounds, traced.parts, traced.sized
        #: The result, if it is one tensor and the caller gives every argument.
        self.only = None
        is_plain = not (self.suppliers or self.bounds or self.parts or self.sized)
        if isinstance(self.template, _Slot) and is_plain:
            self.only = self.template.output

    def run(self, tensors: Sequence[Tensor]) -> Any:
        supplied = [supplier() for supplier in self.suppliers]
        if self.parts:
            arguments = list(map(take_part, [*tensors, *supplied], self.parts))
        else:
            arguments = [tensor._data for tensor in tensors] + supplied
        sizes = [tensors[index]._type.shape[dim] for index, dim in self.sized]
        arrays = self.executable(arguments + sizes, self.on_device)
        for index, element in self.bounds:
            _types.check_fits(to_number(arrays[index]), element)

        def read(slot: object) -> object:
            if not isinstance(slot, _Slot):
                return slot
            array = arrays[slot.index]
            if slot.views:
                array = take_views(array, slot.views, arrays)
            if not slot.output:
                return to_number(array)
            tensor = slot.output.wrap(array, tensors)
            if not self.parts or (dim := self.parts[len(arguments) + slot.index]) < 0:
                return tensor
            size: Any = slot.output.type.shape[dim]
            if slot.size is not None:
                size = to_number(arrays[slot.size])
            return make_split(tensor, Part(array, dim, _gather), size)

        return map_leaves(read, self.template)


_gatherers: Cache[tuple[TensorType, int], Program] = Cache(256)


def _gather(tensor: Tensor, dim: int) -> Array:
    """A result without the name is whole. One program serves all sizes."""
    type = tensor._type._replace(shape=(None,) * len(tensor._type.shape))
    program = _gatherers.get((type, dim))
    if program is None:
        with in_mode(strict=False):
            traced = Traced(
                lambda x: x.rename(None),
                ([tensor], {}),
                [tensor],
                [type],
                to_run=True,
                shard=type.names[dim],
            )
        program = _gatherers.add((type, dim), Program(traced, type.device))
    return get_array(program.run([tensor]), "gather a tensor")
