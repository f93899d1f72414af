"""A compiled program with flat arguments and results, and those derived from it."""

from __future__ import annotations

import itertools
import uuid
from collections.abc import Callable, Sequence
from typing import Any

from ..._core.cache import Cache
from ..._core.dtypes import TensorType
from ..._core.tensor import Tensor, make_tensor
from ..._core.trees import map_leaves, replace_tensors
from ..._dispatch.dispatch import alias, get_mode, in_mode
from ..._dispatch.seeds import next_seed
from ..._jit.function import JitFunction
from ..._jit.program import Program, Purpose, _Slot
from ..._jit.transforms import pull_back, vmap, watch
from ..._native import Array

Flags = tuple[bool, ...]


def make_placeholder(type: TensorType, data: Any = None) -> Tensor:
    """A tensor that, without `data`, serves only to check names and find a program."""
    return make_tensor(type, data, (None,) * len(type.shape))


def _is_slot(leaf: object) -> bool:
    return isinstance(leaf, _Slot)


def _list_leaves(tree: object) -> list[Any]:
    leaves: list[Any] = []
    map_leaves(leaves.append, tree)
    return leaves


class FlatProgram:
    """A program that takes flat tensors, captured ones included, and then seeds.

    Its backward and batched forms derive from the MLIR that ran, not from a new trace.
    """

    def __init__(
        self,
        function: JitFunction[..., Any],
        program: Program,
        arguments: Sequence[TensorType | None],
    ) -> None:
        """`arguments` are in the program's order, with None for each seed."""
        self._function, self._program, self._arguments = function, program, arguments
        #: Identifies it in an FX graph. It is unique across processes.
        self.key = uuid.uuid4().hex
        self.inputs = [type for type in arguments if type]
        leaves = _list_leaves(program.template)
        self._is_result = list(map(_is_slot, leaves))
        #: None for a number.
        self.results: list[TensorType | None] = [
            slot.output and slot.output.type for slot in filter(_is_slot, leaves)
        ]
        # A batched random op would draw other numbers than one call does, and a
        # batched program has no numbers to give or to check.
        self.can_batch = (
            " seed " not in program.source and all(self.results) and not program.bounds
        )
        self._derived: Cache[tuple[Flags, Flags | int], FlatProgram] = Cache(64)

    def _arrange(self, tensors: Sequence[Any], seed: Callable[[], Any]) -> list[Any]:
        unused = iter(tensors)
        return [next(unused) if type else seed() for type in self._arguments]

    def run(self, arrays: Sequence[Array], seeds: Sequence[int]) -> list[Any]:
        """Gives a tensor or a number for each of `results`."""
        tensors = [
            make_placeholder(TensorType(type.dtype, x.shape, type.names, x.device), x)
            for type, x in zip(self.inputs, arrays, strict=True)
        ]
        arguments = self._arrange(tensors, iter(seeds).__next__)
        count = len(arguments) - len(self._program.suppliers)
        returned = self._program.run(arguments[:count], arguments[count:])
        return list(itertools.compress(_list_leaves(returned), self._is_result))

    def nest(self, results: Sequence[Any]) -> Any:
        """`results` in the containers that the function returned."""
        return replace_tensors(self._program.template, results, _is_slot)

    def _trace(self, *tensors: Tensor) -> list[Tensor]:
        """Adds a call of the program to the trace, and gives its tensor results."""
        trace = get_mode().trace
        assert trace
        operands = self._arrange(list(map(alias, tensors)), lambda: next_seed(None))
        values = list(map(trace.get_value, operands))
        called = trace.graph.add_call(self._program.source, "forward", values)
        return [
            trace.wrap(value, spec, (None,) * len(spec[2]))
            for value, spec in map(
                called.__getitem__, self._program.list_tensor_results()
            )
        ]

    def _compile(
        self, function: Callable[..., Any], types: Sequence[TensorType]
    ) -> FlatProgram:
        compiled = self._function._copy(function, Purpose.AUTOGRAD)
        compiled._shard = self._program.shard
        with in_mode(strict=False):
            program, _ = compiled._look_up(list(map(make_placeholder, types)), {})
        return FlatProgram(
            compiled, program, [*types, *[None] * len(program.suppliers)]
        )

    def get_backward(self, wanted: Flags, given: Flags) -> FlatProgram:
        """The backward pass. It takes inputs, gradients of `given` results, and seeds.

        Nested, it gives each input's gradient: None if that is not `wanted`, or if none
        of those results is connected to it.
        """
        if found := self._derived.get((wanted, given)):
            return found
        count = len(self.inputs)
        pairs = [(x, g) for x, g in zip(self.results, given, strict=True) if x]

        def backward(*tensors: Tensor) -> list[Tensor | None]:
            trace = get_mode().trace
            assert trace
            inputs = [
                watch(trace, x) if wants else x
                for x, wants in zip(tensors[:count], wanted, strict=False)
            ]
            outputs = list(
                itertools.compress(self._trace(*inputs), [g for _, g in pairs])
            )
            connected = trace.graph.find_connected(
                list(map(trace.get_value, outputs)), list(map(trace.get_value, inputs))
            )
            gets = [a and b for a, b in zip(connected, wanted, strict=False)]
            watched = list(itertools.compress(inputs, gets))
            found = iter(pull_back(trace, outputs, tensors[count:], watched))
            return [next(found) if has_one else None for has_one in gets]

        types = [*self.inputs, *[type for type, is_given in pairs if is_given]]
        return self._derived.add((wanted, given), self._compile(backward, types))

    def get_batched(self, batched: Flags, size: int) -> FlatProgram:
        """The program with a leading dim of `size` on `batched` inputs and results."""
        if found := self._derived.get((batched, size)):
            return found
        names = (f"vmap{number}" for number in itertools.count())
        name = next(name for name in names if name not in self._program.source)
        types = [
            x._replace(shape=(size, *x.shape), names=(name, *x.names)) if has else x
            for x, has in zip(self.inputs, batched, strict=True)
        ]
        program = self._compile(vmap(self._trace, name), types)
        return self._derived.add((batched, size), program)
