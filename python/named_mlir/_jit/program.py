"""A function as it is traced for one kind of arguments, and then compiled."""

from __future__ import annotations

import enum
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .. import _native
from .._core import dtypes
from .._core.cache import Cache
from .._core.dtypes import TensorType
from .._core.errors import Error, Line, TracingError
from .._core.exchange import to_number
from .._core.tensor import Tensor
from .._core.trees import is_array, list_leaves, map_leaves, replace_tensors
from .._dispatch.dispatch import in_mode
from .._dispatch.eager import get_default_target
from .._ir.graph import Output, Source, declare_writes
from .._ir.numbers import TracedNumber
from .._ir.trace import Trace
from .._native import Array, Executable
from .aliases import SharedResults, take_views
from .arguments import Arguments, flatten
from .gather import gather
from .guards.guard import Guards
from .ranks import Signature
from .sharded import Part, get_data, get_world_size, make_split
from .sharding import Sharding
from .writes import Writes, find_position


class Purpose(enum.Enum):
    #: The graph's results are the function's.
    TEXT = enum.auto()
    #: They are what a call needs: one base for aliases, and numbers to check.
    RUN = enum.auto()
    #: Likewise, but none shares memory with another, and the text is kept.
    AUTOGRAD = enum.auto()


class _Slot:
    """The place of a result in what the function returns."""

    def __init__(self, index: int, views: Sequence[Any], output: Output | None) -> None:
        #: `output` is None for a number.
        self.index, self.views, self.output = index, views, output
        #: The result with the size of the sharded dim, if that is dynamic.
        self.size: int | None = None
        #: A written tensor that is returned itself, or its place among the caller's.
        self.same: Tensor | int | None = None


class Traced:
    """A function's ops for one kind of arguments, and how to read its results."""

    def __init__(
        self,
        trace: Trace,
        run: Callable[[Sequence[Any], dict[str, Any]], Any],
        arguments: Arguments,
        purpose: Purpose,
    ) -> None:
        """`run` calls the function on its `args` and `kwargs`."""
        self.trace = trace
        # In an order that is the same for all orders of the dicts' keys.
        is_sorted = purpose is not Purpose.TEXT
        self.order = arguments.sort() if is_sorted else range(len(arguments.tensors))
        types = [arguments.types[index] for index in self.order]
        # The origins are copied, so that identity tells which input a name is from.
        inputs = [
            trace.add_argument(
                arguments.types[index],
                tuple([x and Line(*x) for x in arguments.tensors[index]._origins]),
            )
            for index in self.order
        ]
        self._sources: dict[int, Source] = {
            id(origin): (index, dim)
            for index, tensor in enumerate(inputs)
            for dim, origin in enumerate(tensor._origins)
            if origin
        }
        by_position = dict(zip(self.order, inputs, strict=True))
        given = [by_position[index] for index in range(len(inputs))]
        call = replace_tensors(arguments.call, given, is_array)
        before = self._identify(call)
        try:
            with in_mode(trace=trace):
                returned = run(*call)
            if self._identify(call) != before:
                raise TracingError(
                    "a function under named_mlir.jit cannot change the containers "
                    "that it is given; return the new one"
                )
            leaves = [x for x in list_leaves(returned) if self._is_result(x.value)]
            places = list(range(len(leaves)))
            if is_sorted:
                places.sort(key=lambda place: leaves[place].order)
            results = [leaves[place].value for place in places]
            trace.check_captured_arrays()
            values: list[int] = []

            def add_result(result: Tensor | TracedNumber) -> int:
                values.append(trace.get_value(result))
                return len(values) - 1

            self.writes = Writes(trace, inputs)
            if self.writes.positions and purpose is Purpose.AUTOGRAD:
                self.writes.refuse(trace)
            same = [
                self.writes.find_same(trace, x) if purpose is Purpose.RUN else None
                for x in results
            ]
            if purpose is Purpose.RUN and not trace.shard:
                recipes = SharedResults(trace, results, add_result).recipes
            else:
                recipes = [
                    (add_result(x) if own is None else ~find_position(trace, x), [])
                    for x, own in zip(results, same, strict=True)
                ]
            slots = [
                _Slot(*recipe, self._describe(x, inputs))
                for recipe, x in zip(recipes, results, strict=True)
            ]
            if purpose is not Purpose.TEXT:
                self.bounds = [(add_result(x), element) for x, element in trace.bounds]
                for slot, result, own in zip(slots, results, same, strict=True):
                    slot.same = own
                    size = self._find_dynamic_size(result) if own is None else None
                    if size is not None:
                        slot.size = add_result(size)
        finally:
            trace.close()
        values += self.writes.values
        trace.graph.finish(values)
        trace.check_history()
        keeps_source = purpose is Purpose.AUTOGRAD
        self.source = trace.graph.get_text(with_locations=True) if keeps_source else ""
        self.fingerprint = trace.graph.get_fingerprint()
        self.sharding = None
        if trace.shard or self.writes.positions or trace.renamed:
            self.writes.titles = titles = [
                *[arguments.titles[index] for index in self.order],
                *[
                    f"a tensor that the function refers to at {line.file}:{line.number}"
                    for line in trace.supplied_at
                ],
            ]
        if trace.shard:
            signature = Signature(self.fingerprint, titles, arguments.constants)
            self.sharding = self._shard(trace.shard, types, values, signature)
        declare_writes(trace.graph, self.writes.positions)
        by_place = dict(zip(places, slots, strict=True))
        unfilled = (by_place[place] for place in range(len(slots)))
        self.template = map_leaves(
            lambda x: next(unfilled) if isinstance(x, Tensor | TracedNumber) else x,
            returned,
        )

    def _shard(
        self,
        name: str,
        types: Sequence[TensorType],
        results: Sequence[int],
        signature: Signature,
    ) -> Sharding:
        dims = self.trace.check_result(*self.trace.graph.shard(name, get_world_size()))
        sized = [
            index
            for index, (type, dim) in enumerate(zip(types, dims, strict=False))
            if dim >= 0 and type.shape[dim] is None
        ]
        count = len(dims) - len(results)
        written = self.writes.positions
        for position, dim in zip(reversed(written), reversed(dims), strict=False):
            if dim != dims[position]:
                raise TracingError(
                    f"{signature.titles[position]} and what is written into it are not "
                    f"split alike along {name!r}; return the new value instead"
                )
        return Sharding(dims[:count], dims[count:], sized, written, signature)

    def _find_dynamic_size(self, result: Tensor | TracedNumber) -> TracedNumber | None:
        """The global size of the sharded dim, if it is dynamic."""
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
        # A write may name a tensor.
        return [x for x in key if type(x) is not TensorType] + [*map(id, tensors)]

    @staticmethod
    def _is_result(value: object) -> bool:
        if isinstance(value, Tensor | TracedNumber):
            return True
        if not isinstance(value, _CONSTANTS):
            raise TracingError(
                "a function under named_mlir.jit cannot return a "
                f"{type(value).__name__}; it may return tensors, numbers, strings and "
                "None, in tuples, lists, dicts and dataclasses"
            )
        return False

    def _describe(
        self, result: Tensor | TracedNumber, inputs: Sequence[Tensor]
    ) -> Output | None:
        if isinstance(result, TracedNumber):
            return None
        sources = [self._sources.get(id(x), x) for x in result._origins]
        type = result._type._replace(device=self.trace.device)
        return Output(type, sources, inputs)


_CONSTANTS = (int, float, str, bytes, type(None), dtypes.dtype, np.generic, enum.Enum)


#: Stands for None on the fast path, where that means a miss.
NO_RESULT = object()


class Program:
    """A traced function, compiled."""

    def __init__(
        self, traced: Traced, target: str | None, compiled: Cache[object, Executable]
    ) -> None:
        """`compiled` has the code of the function's earlier traces."""
        device = traced.trace.device
        self.on_device = device != dtypes.CPU
        if self.on_device and target in (None, "cuda"):
            target = device
        key = traced.fingerprint, target, *traced.writes.positions
        self.is_new = key not in compiled
        self.executable = compiled.get(key) or compiled.add(
            key,
            _native.compile(
                traced.trace.graph.get_bytecode(False),
                entry="main",
                target=target or get_default_target(),
                optimize=True,
                strict=False,
            ),
        )
        self.guards = Guards()
        #: Which of a call's tensors each argument is, unless they are in order.
        self.order = (
            None if list(traced.order) == sorted(traced.order) else traced.order
        )
        self.suppliers, self.template = traced.trace.suppliers, traced.template
        self.bounds, self.sharding = traced.bounds, traced.sharding
        self.source, self.shard = traced.source, traced.trace.shard
        #: The `FlatProgram` of `to_torch`, kept here so that it has the same lifetime.
        self.flat: Any = None
        self.writes = traced.writes if traced.writes.titles else None
        #: If the caller gives every argument, and the result is None or one tensor:
        #: what makes it from the compiled code's first result and those arguments.
        self.wrap: Callable[[Any, Sequence[Tensor]], Any] | None = None
        slot = self.template
        if self.suppliers or self.bounds or self.sharding or not traced.writes.is_plain:
            return
        if slot is None:
            self.wrap = lambda array, tensors: NO_RESULT
        elif isinstance(slot, _Slot) and isinstance(place := slot.same, int):
            self.wrap = lambda array, tensors: tensors[place]
        elif isinstance(slot, _Slot) and slot.output and slot.index >= 0:
            self.wrap = slot.output.wrap

    def list_tensor_results(self) -> list[int]:
        slots: list[Any] = []
        map_leaves(slots.append, self.template)
        return [x.index for x in slots if isinstance(x, _Slot) and x.output]

    def supply(self) -> list[Any]:
        """The arguments that follow the caller's, for one call."""
        return [supplier() for supplier in self.suppliers]

    def _call(self, inputs: Sequence[Any]) -> tuple[Sequence[Array], int]:
        """The results, and the number of a sharded call."""
        try:
            if self.writes:
                self.writes.check(inputs)
            if self.sharding:
                return self.sharding.call(self.executable, inputs, self.on_device)
            return self.executable(list(map(get_data, inputs)), self.on_device), 0
        except Error as error:
            if self.writes:
                self.writes.restate(error)
            raise

    def run(self, tensors: Sequence[Tensor], supplied: Sequence[Any] = ()) -> Any:
        inputs = [*tensors, *supplied]
        arrays, call = self._call(inputs)
        for index, element in self.bounds:
            dtypes.check_fits(to_number(arrays[index]), element)

        def read(slot: object) -> object:
            if not isinstance(slot, _Slot):
                return slot
            if (same := slot.same) is not None:
                tensor = tensors[same] if isinstance(same, int) else same
                if not self.sharding:
                    return tensor
                return self.sharding.keep_part(tensor, ~slot.index, call)
            index = slot.index
            array = arrays[index] if index >= 0 else get_data(inputs[~index])
            if slot.views:
                array = take_views(array, slot.views, arrays)
            if not slot.output:
                return to_number(array)
            tensor = slot.output.wrap(array, tensors)
            if not self.sharding or (dim := self.sharding.get_dim(slot.index)) < 0:
                return tensor
            size: Any = slot.output.type.shape[dim]
            if slot.size is not None:
                size = to_number(arrays[slot.size])
            return make_split(
                tensor, Part(array, dim, (call, slot.index), gather), size
            )

        results = map_leaves(read, self.template)
        if self.writes:
            self.writes.give_names(tensors)
        return results
