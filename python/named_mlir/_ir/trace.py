"""Records the ops of a function under `jit` as one MLIR function."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

from .._core.dtypes import CPU, TRACED, TensorType, dtype, find_dtype
from .._core.errors import (
    Line,
    NamedError,
    TracingError,
    current_line,
    to_text,
    warn,
)
from .._core.exchange import make_supplier
from .._core.tensor import Origins, Tensor, get_array, make_tensor
from .._native import Array, Graph
from .foreign import copy_from_numpy
from .graph import SCALARS, Op, build, op, report, to_spec
from .layouts import RESHAPES, Step, find_layout
from .memory import Memory as Memory
from .memory import Node as Node
from .memory import serials
from .numbers import TracedNumber
from .writes import retake

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .._native import _Diagnostic, _TypeSpec

T = TypeVar("T")

ESCAPED = (
    "a value that named_mlir.jit traced is used outside of that function or its "
    "thread; return it from the function instead"
)
_TRANSFORMED = (
    "a function under named_mlir.jit cannot change its arguments while it is "
    "differentiated or batched; write to a clone(), and return that"
)
_BORROWED = (
    "a function under named_mlir.jit cannot write to an array that it has itself made "
    "a tensor of; make the tensor outside, or pass the array as an argument"
)
_DOUBTFUL = (
    "named_mlir.jit cannot tell which of an argument's elements this write reaches; "
    "index the argument itself, or write to a clone()"
)


def _get_data(tensor: Tensor) -> Array | Node | Tensor:
    """A split tensor is passed as it is, so that it is not gathered."""
    return tensor if tensor._part else tensor._data


class Trace:
    def __init__(self, name: str) -> None:
        self.graph = Graph(name)
        self.is_open = True
        #: The device of the results.
        self.device = CPU
        #: For each argument after the caller's own, what gives it at each call.
        self.suppliers: list[Callable[[], Array | Tensor | int]] = []
        #: Where each of those was first used.
        self.supplied_at: list[Line] = []
        self._captures: dict[tuple[int, TensorType], Node] = {}
        #: Each tensor argument of the compiled code as it came, by its position.
        self.inputs: dict[int, Tensor] = {}
        self._num_arguments = 0
        #: The tensors from outside that a write has named, and what they had before.
        self.renamed: dict[Tensor, tuple[TensorType, Origins]] = {}
        #: The memory of other libraries that the function has made tensors of. It
        #: may have made that memory too, and no later call would make it anew.
        self.borrowed: list[object] = []
        #: Numbers that each call must check to fit a type.
        self.bounds: list[tuple[TracedNumber, dtype]] = []
        self._captured_arrays: dict[int, tuple[Array, NDArray[Any]]] = {}
        self._arguments: set[Tensor] = set()
        self._sizes: dict[tuple[int, int], TracedNumber] = {}
        #: The user's lines, by their locations in the graph.
        self._lines: dict[tuple[str, int], Line] = {}
        self._strict_lines: set[Line] = set()
        #: The name that a function in this trace asks to be split along.
        self.shard: str | None = None
        #: For each body of a loop or a branch that is being traced, outermost first:
        #: the serial of its first memory, and what gives the number of its trip.
        self.bodies: list[tuple[int, Callable[[], TracedNumber] | None]] = []

    @contextmanager
    def in_body(self, get_trip: Callable[[], TracedNumber] | None) -> Iterator[None]:
        """The scope of the body of a loop or, without `get_trip`, of a branch."""
        sizes, self._sizes = self._sizes, dict(self._sizes)
        self.bodies.append((next(serials), get_trip))
        try:
            yield
        finally:
            self.bodies.pop()
            self._sizes = sizes

    def _check_local(self, tensor: Tensor) -> None:
        """A body runs any number of times, so it can change only its own tensors."""
        if self.bodies and (
            not isinstance(node := tensor._data, Node)
            or any(
                memory.serial < self.bodies[-1][0]
                for memory in (node.memory, *node.memory.twins)
            )
        ):
            raise TracingError(
                "the body of a loop or a branch cannot change a tensor from outside of "
                "it; pass the tensor in, and return it"
            )

    def place(self, device: str) -> None:
        if self.device == CPU:
            self.device = device

    def _add_input(self, type: TensorType) -> Node:
        self.place(type.device)
        memory = Memory(argument=self._num_arguments)
        node = Node(self, self.graph.add_argument(to_spec(type)), memory)
        unnamed = (None,) * len(type.shape)
        self.inputs[self._num_arguments] = make_tensor(type, node, unnamed)
        self._num_arguments += 1
        return node

    def add_argument(self, type: TensorType, origins: Origins) -> Tensor:
        tensor = make_tensor(
            type._replace(device=TRACED), self._add_input(type), origins
        )
        self._arguments.add(tensor)
        return tensor

    def wrap(
        self, value: int, spec: _TypeSpec, origins: Origins, is_input: bool = False
    ) -> Tensor:
        """A tensor for `value`, with memory of its own."""
        element, shape, names = spec
        type = TensorType(find_dtype(element), tuple(shape or ()), tuple(names), TRACED)
        return make_tensor(
            type, Node(self, value, Memory(_TRANSFORMED if is_input else None)), origins
        )

    def check_result(self, result: T | None, diagnostics: Sequence[_Diagnostic]) -> T:
        """Reports a transformation's diagnostics. A `result` of None is a failure."""
        for message, place in diagnostics:
            if not place[0].startswith(("<unknown>", "<program>")):
                message += f"\nnote: see {self._lines.get(place) or Line(*place)}"
            if result is None:
                raise NamedError(message)
            warn(message)
        assert result is not None
        return result

    def _add_supplier(self, supplier: Callable[[], Array | Tensor | int]) -> None:
        self.suppliers.append(supplier)
        self.supplied_at.append(current_line())

    def add_integer(self, supplier: Callable[[], int]) -> TracedNumber:
        self._add_supplier(supplier)
        self._num_arguments += 1
        return TracedNumber(self, self.graph.add_argument(("index", None, ())), False)

    def capture_array(self, values: NDArray[Any]) -> Tensor:
        """A tensor for which each call passes what `values` then holds."""
        tensor = copy_from_numpy(values, CPU)
        array = get_array(tensor, "capture an array")
        self._captured_arrays[id(array)] = array, values
        return tensor

    def check_captured_arrays(self) -> None:
        """Checks that no captured array changed in the trace: a call passes it once."""
        for seen, values in self._captured_arrays.values():
            now = get_array(copy_from_numpy(values, CPU), "capture an array")
            if (seen.shape, seen.to_bytes()) != (now.shape, now.to_bytes()):
                raise TracingError(
                    "a function under named_mlir.jit cannot change a NumPy array "
                    "after an op has used it; give the op a copy()"
                )

    def _check(self, owner: Trace) -> None:
        if owner is not self or not self.is_open:
            raise TracingError(ESCAPED)

    def move_to_caller(self) -> Line:
        """Locates the next ops at the user's line."""
        self._check(self)
        line = current_line()
        place = to_text(line.file), line.number
        self._lines[place] = line
        self.graph.move_to(*place)
        return line

    def check_history(self) -> None:
        """Reports the mistakes that no single op shows. The graph must be finished."""
        for problem, places in self.graph.check_history():
            here, *causes = [self._lines.get(place, Line(*place)) for place in places]
            notes = [f"the op is at {here}"]
            for which, cause in zip(("that", "the other"), causes, strict=False):
                notes.append(f"{which} dimension comes from {cause}")
            message = "\nnote: ".join([problem.message, *notes, *problem.hints])
            if here in self._strict_lines:
                raise NamedError(message)
            warn(message)

    def _capture(self, data: Array | Tensor, type: TensorType) -> Node:
        key = (id(data), type)
        if key not in self._captures:
            self._captures[key] = node = self._add_input(type)
            followed = self._captured_arrays.get(id(data))
            if followed or any(data is own for own in self.borrowed):
                node.memory.refusal = _BORROWED
            self._add_supplier(make_supplier(followed[1]) if followed else lambda: data)
        return self._captures[key]

    def _find_node(self, tensor: Tensor) -> Node:
        """A tensor from outside becomes an argument, so its values are not copied."""
        data = _get_data(tensor)
        if not isinstance(data, Node):
            return self._capture(data, tensor._type)
        self._check(data.trace)
        return data

    def _set_node(self, tensor: Tensor, node: Node) -> None:
        if isinstance(data := _get_data(tensor), Node):
            tensor._data = node
        else:
            self._captures[id(data), tensor._type] = node

    def get_memory(self, tensor: Tensor) -> Memory:
        return self._find_node(tensor).memory

    def get_node(self, tensor: Tensor) -> Node:
        """With the value that `tensor` has after all writes so far."""
        node = self._find_node(tensor)
        if node.version != node.memory.version:
            node = retake(self, node, tensor)
            if not self.bodies or node.memory.serial > self.bodies[-1][0]:
                self._set_node(tensor, node)
        return node

    def copy(self, tensor: Tensor) -> Node:
        return Node(self, self.get_node(tensor).value, Memory())

    def freeze(self, tensor: Tensor) -> Tensor:
        """The present value of `tensor`, which no later write changes."""
        type = tensor._type._replace(device=TRACED)
        return make_tensor(type, self.copy(tensor), tensor._origins)

    def make_contiguous(self, tensor: Tensor) -> Tensor:
        """`tensor` itself if it would be contiguous eagerly, and else a copy."""
        node, data = self.get_node(tensor), tensor._data
        is_contiguous: bool | None
        if isinstance(data, Array):
            is_contiguous = data.is_contiguous
        else:
            is_contiguous = node.find_layout().is_contiguous
            node.memory.was_taken_as_contiguous = True
        if is_contiguous:
            return tensor
        copy = self.freeze(tensor)
        return self.stand_in(copy, tensor) if is_contiguous is None else copy

    def stand_in(self, copy: Tensor, base: Tensor) -> Tensor:
        """Marks `copy` as what may eagerly be a view of `base`, and returns it."""
        own, shared = self.get_memory(copy), self.get_memory(base)
        if not own.refusal:
            own.refusal = shared.refusal if shared.argument is None else _DOUBTFUL
        for twin in (shared, *shared.twins):
            own.twins.append(twin)
            twin.twins.append(own)
        return copy

    def get_value(self, operand: Any) -> int:
        if isinstance(operand, Tensor):
            return self.get_node(operand).value
        if isinstance(operand, TracedNumber):
            self._check(operand._trace)
            return operand._value
        return self.graph.add_constant(operand, SCALARS[type(operand)])

    def get_index(self, number: Any) -> int:
        self._check(self)
        if not isinstance(number, TracedNumber):
            return self.graph.add_constant(operator.index(number), "index")
        if number._is_float:
            raise TypeError("expected an integer, not a traced float; divide with //")
        return self.get_value(number)

    def get_float(self, number: float | TracedNumber) -> int:
        self._check(self)
        if not isinstance(number, TracedNumber):
            return self.graph.add_constant(float(number), "f64")
        value = self.get_value(number)
        if number._is_float:
            return value
        value = self.graph.add_scalar_op("arith.index_cast", [value], "i64")
        return self.graph.add_scalar_op("arith.sitofp", [value], "f64")

    def get_size(self, tensor: Tensor, dim: int) -> TracedNumber:
        # A write in place changes no size, so the value may be out of date.
        assert isinstance(tensor._data, Node)
        self._check(tensor._data.trace)
        key = (tensor._data.value, dim)
        if key not in self._sizes:
            size = op("size", dim=tensor._type.names[dim] or dim)
            built = build(
                self.graph, size, key[:1], [], [tensor], strict=False, device=TRACED
            )
            self._sizes[key] = TracedNumber(self, built.values[0], False)
        return self._sizes[key]

    def apply(
        self,
        op: Op,
        operands: Sequence[object],
        extents: Sequence[object] = (),
        *,
        strict: bool = False,
        is_quiet: bool = False,
    ) -> list[Tensor]:
        """With `is_quiet`, the op is not the user's, and keeps the last location."""
        if not is_quiet:
            line = self.move_to_caller()
            if strict:
                self._strict_lines.add(line)
        if isinstance(op.result, TensorType):
            self.place(op.result.device)
        built = build(
            self.graph,
            op,
            [self.get_value(operand) for operand in operands],
            [self.get_index(extent) for extent in extents],
            operands,
            strict=strict,
            device=TRACED,
        )
        if built.warning and not is_quiet:
            report(built.warning, operands, op)
        return [
            output.wrap(Node(self, value, Memory()), operands)
            for value, output in zip(built.values, built.outputs, strict=True)
        ]

    def take_step(
        self, step: Step, whole: Tensor, *, strict: bool = False, is_quiet: bool = True
    ) -> Tensor:
        """The value of a view of `whole`, in memory of its own."""
        operation, extents = step.op, step.extents
        operands: list[object] = [whole, *step.operands[1:]]
        if extents and isinstance(extents[0], Tensor):
            dims = (step.get_attributes()["dim"],)
            operation = op("lookup", dims=dims, wrap=True)
            operands, extents = [whole, *extents], ()
        return self.apply(
            operation, operands, extents, strict=strict, is_quiet=is_quiet
        )[0]

    def view(
        self,
        op: Op,
        operands: Sequence[Tensor],
        extents: Sequence[object],
        *,
        strict: bool,
        never_copies: bool,
    ) -> Tensor:
        """Applies a view op, and records that the result shares its memory."""
        whole, node = operands[0], self.get_node(operands[0])
        step = Step(
            op,
            [
                make_tensor(whole._type, node, whole._origins),
                *map(self.freeze, operands[1:]),
            ],
            [self.freeze(x) if isinstance(x, Tensor) else x for x in extents],
        )
        part = self.take_step(step, whole, strict=strict, is_quiet=False)
        step = step._replace(names=part._type.names)
        if op.name in RESHAPES:
            node.memory.was_taken_as_contiguous |= not never_copies
            is_copy = find_layout((*node.path, step)).is_copy if node.path else False
            if is_copy:
                return part
            step = step._replace(may_copy=is_copy is None and not never_copies)
        part._data = node._replace(value=self.get_value(part), path=(*node.path, step))
        return part

    def rename(self, target: Tensor, model: Tensor) -> None:
        """Gives `target`, which has just been written, the names of `model`."""
        if target._type.names == model._type.names:
            return
        node = self._find_node(target)
        if self._is_callers(target):
            self.renamed.setdefault(target, (target._type, target._origins))
        target._type = target._type._replace(names=model._type.names)
        target._origins = model._origins
        value = self.get_value(model)
        self._set_node(target, node._replace(value=value))

    def close(self) -> None:
        """Only a call changes the tensors that the function refers to."""
        self.is_open = False
        for tensor, before in self.renamed.items():
            tensor._type, tensor._origins = before

    def _is_callers(self, tensor: Tensor) -> bool:
        return not isinstance(_get_data(tensor), Node) or tensor in self._arguments

    def check_owned(self, tensor: Tensor) -> None:
        """Refuses to rebind an input, since the caller would not see that."""
        self._check_local(tensor)
        if self._is_callers(tensor):
            raise TracingError(
                "a function under named_mlir.jit cannot change its arguments' names, "
                "order or sizes in place, nor those of a tensor that it refers to"
            )
