"""Records the ops of a function under `jit` as one MLIR function."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from .._core.dtypes import CPU, TRACED, TensorType, dtype, find_dtype
from .._core.errors import (
    Error,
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
from .layouts import Layout, Step, find_layout
from .numbers import TracedNumber

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .._native import _Diagnostic, _TypeSpec

T = TypeVar("T")

ESCAPED = (
    "a value that named_mlir.jit traced is used outside of that function or its "
    "thread; return it from the function instead"
)


_serials = itertools.count()


class Memory:
    """What a tensor and its views would share if they ran eagerly."""

    __slots__ = ("is_input", "serial", "twins", "version", "written_at")

    def __init__(self, is_input: bool = False) -> None:
        self.is_input = is_input
        #: Tells whether it was made before the body of a loop or a branch began.
        self.serial = next(_serials)
        #: Counts the in-place writes.
        self.version = 0
        self.written_at: Line | None = None
        #: Others that may alias it, depending on sizes that only a call knows.
        self.twins: list[Memory] = []


class Node(NamedTuple):
    """The IR value of a traced tensor, as of a `version` of its memory."""

    trace: Trace
    value: int
    memory: Memory
    version: int = 0
    #: The views that lead here from the last value of the whole memory.
    path: tuple[Step, ...] = ()
    #: The views that led to that value, from before the last in-place write.
    earlier: tuple[Step, ...] = ()

    def find_layout(self) -> Layout:
        return find_layout(self.earlier + self.path)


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
        self.bodies.append((next(_serials), get_trip))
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
        return Node(self, self.graph.add_argument(to_spec(type)), Memory(is_input=True))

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
        return make_tensor(type, Node(self, value, Memory(is_input)), origins)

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

    def get_node(self, tensor: Tensor) -> Node:
        """A tensor from outside becomes an argument, so its values are not copied."""
        # A split tensor is passed as it is, so that it is not gathered.
        data = tensor if tensor._part else tensor._data
        if not isinstance(data, Node):
            key = (id(data), tensor._type)
            if key not in self._captures:
                self._captures[key] = self._add_input(tensor._type)
                followed = self._captured_arrays.get(id(data))
                self._add_supplier(
                    make_supplier(followed[1]) if followed else lambda: data
                )
            return self._captures[key]
        self._check(data.trace)
        if data.version != data.memory.version:
            raise TracingError(
                "under named_mlir.jit, an in-place write does not reach the other "
                "views of a tensor, and this one is used after such a write. Compute a "
                f"new tensor instead\nnote: it was written at {data.memory.written_at}"
            )
        return data

    def copy(self, tensor: Tensor) -> Node:
        return Node(self, self.get_node(tensor).value, Memory())

    def make_contiguous(self, tensor: Tensor) -> Tensor:
        """`tensor` itself if it would be contiguous eagerly, and else a copy."""
        node, data = self.get_node(tensor), tensor._data
        is_contiguous = (
            data.is_contiguous
            if isinstance(data, Array)
            else node.find_layout().is_contiguous
        )
        if is_contiguous:
            return tensor
        type = tensor._type._replace(device=TRACED)
        copy = make_tensor(type, self.copy(tensor), tensor._origins)
        return self.stand_in(copy, tensor) if is_contiguous is None else copy

    def stand_in(self, copy: Tensor, base: Tensor) -> Tensor:
        """Marks `copy` as what may eagerly be a view of `base`, and returns it."""
        own, shared = self.get_node(copy).memory, self.get_node(base).memory
        own.is_input = shared.is_input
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
        is_view: bool = False,
    ) -> list[Tensor]:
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
        if built.warning:
            report(built.warning, operands, op)
        base = operands[0] if is_view else None
        results = []
        for value, output in zip(built.values, built.outputs, strict=True):
            if isinstance(base, Tensor):
                tensors = [x for x in operands if isinstance(x, Tensor)]
                kept = [
                    make_tensor(x._type, self.get_node(x), x._origins) for x in tensors
                ]
                node = self.get_node(base)
                path = (*node.path, Step(op, kept, extents))
                node = node._replace(value=value, path=path)
            else:
                node = Node(self, value, Memory())
            results.append(output.wrap(node, operands))
        return results

    def check_owned(self, tensor: Tensor, *, values_too: bool) -> None:
        """Refuses to mutate an input, since the caller would not see that."""
        self._check_local(tensor)
        is_callers = isinstance(tensor._data, Array) or tensor in self._arguments
        if is_callers or (values_too and self.get_node(tensor).memory.is_input):
            raise TracingError(
                "a function under named_mlir.jit cannot change its arguments, the "
                "tensors that it refers to, or their views; return the new value"
            )

    def overwrite(self, target: Tensor, value: Tensor) -> None:
        """Rebinds `target` to `value`, and invalidates its other views."""
        self.check_owned(target, values_too=True)
        node = self.get_node(target)
        if node.find_layout().overlaps:
            raise Error(
                "cannot write into a tensor in which several elements overlap at one "
                "address, as in an expanded one; copy it first"
            )
        new, memory = self.get_node(value).value, node.memory
        for written in (memory, *memory.twins):
            written.version += 1
            written.written_at = current_line()
        earlier = node.earlier + node.path
        target._data = Node(self, new, memory, memory.version, (), earlier)
        target._type, target._origins = value._type, value._origins

    def before_write(self, whole: Tensor, part: Tensor) -> Tensor:
        """`whole` itself, or its old value if only the write to `part` has followed.

        `x[0] += 1` writes to a view, and then assigns that to the outdated `x`.
        """
        self.check_owned(whole, values_too=False)
        old, new = whole._data, part._data
        assert isinstance(old, Node)
        is_shared = isinstance(new, Node) and new.memory is old.memory
        if not is_shared or old.version + 1 != old.memory.version:
            return whole
        node = old._replace(version=old.memory.version)
        return make_tensor(whole._type, node, whole._origins)

    def is_written(self, view: Tensor, written: Tensor) -> bool:
        """Whether `written` has had the last write, and covers what `view` does."""
        taken, node = self.get_node(view), self.get_node(written)
        steps = taken.earlier + taken.path
        return (
            not node.path
            and len(steps) == len(node.earlier)
            and all(
                a.op == b.op and all(map(operator.is_, a.extents, b.extents))
                for a, b in zip(steps, node.earlier, strict=True)
            )
        )
