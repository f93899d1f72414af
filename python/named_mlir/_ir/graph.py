"""Builds one op through the C API, which checks it and infers its results."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from .._core import dtypes
from .._core.dtypes import TensorType, dtype
from .._core.errors import Error, Line, NamedError, RangeError, current_line, warn
from .._core.tensor import Origins, Tensor
from .._native import Array, Graph, Problem
from .titles import get_operand_titles, get_title

if TYPE_CHECKING:
    from .._native import _TypeSpec as TypeSpec

Attribute: TypeAlias = "str | int | float | tuple[Attribute, ...]"

#: The scalar type that each class of number enters the IR in.
SCALARS: dict[type, str] = {bool: "i1", int: "i64", float: "f64"}


class Integers(tuple[int, ...]):
    """The value of an attribute that is a dense array."""


class Op(NamedTuple):
    """An op of the dialect, apart from its operands."""

    name: str
    attributes: tuple[tuple[str, Attribute], ...] = ()
    #: The element type of a cast, or the type of a new tensor.
    result: dtype | TensorType | None = None
    with_indices: bool = False
    #: What messages call it and then its operands, if it is a step of something else.
    titles: tuple[str, ...] = ()
    #: Whether its eager kernel stores the result in the first operand.
    is_in_place: bool = False

    def called(self, *titles: str) -> Op:
        return self._replace(titles=titles)

    def get_titles(self, num_operands: int) -> dict[str, Any]:
        """What messages call it and its operands, as the op's location holds that."""
        attributes = dict(self.attributes)
        return {
            "op": f"named.{self.name}",
            "title": self.titles[0]
            if self.titles
            else get_title(self.name, attributes),
            "operands": self.titles[1:]
            or get_operand_titles(self.name, attributes, num_operands),
        }


def op(name: str, /, **attributes: Attribute | None) -> Op:
    """An `Op` with these attributes, less those that are None or False."""
    given = [(k, v) for k, v in attributes.items() if v is not None and v is not False]
    return Op(name, tuple(given))


def to_spec(type: TensorType | dtype) -> TypeSpec:
    if isinstance(type, dtype):
        return type._mlir, None, ()
    return type.dtype._mlir, type.shape, type.names


def declare_writes(graph: Graph, arguments: Sequence[int]) -> None:
    """Says that the last results of a finished graph are stored in `arguments`."""
    if arguments:
        graph.declare([], [{"named.writes": index} for index in arguments], {})


#: Where a result's name comes from: a dim of an operand, a line, or, if None, the
#: line that is running.
Source: TypeAlias = tuple[int, int] | Line | None


class Output:
    """How to make one result of an op or a function into a tensor."""

    __slots__ = ("is_dynamic", "model", "sources", "type")

    def __init__(
        self, type: TensorType, sources: Sequence[Source], operands: Sequence[object]
    ) -> None:
        self.type, self.sources = type, sources
        self.is_dynamic = None in type.shape
        #: A fast path for most ops: the operand that has the same origins.
        self.model: int | None = None
        # A function may have thousands of operands. Without names, any will do.
        providers = [s[0] for s in sources if s and not isinstance(s, Line)]
        for index in providers[:1] or range(min(len(operands), 3)):
            operand = operands[index] if operands else None  # A kernel has none.
            if isinstance(operand, Tensor) and operand._type.names == type.names:
                pairs = enumerate(zip(type.names, sources, strict=True))
                if all(not name or s == (index, dim) for dim, (name, s) in pairs):
                    self.model = index

    def get_origins(self, operands: Sequence[Any]) -> Origins:
        origins: list[Line | None] = []
        here = None
        for name, source in zip(self.type.names, self.sources, strict=True):
            if not name:
                origins.append(None)
            elif source is None:
                origins.append(here := here or current_line())
            elif isinstance(source, Line):
                origins.append(source)
            else:
                origins.append(operands[source[0]]._origins[source[1]])
        return tuple(origins)

    def wrap(self, data: Any, operands: Sequence[Any]) -> Tensor:
        """`make_tensor`, inlined since every op comes through here."""
        tensor = object.__new__(Tensor)
        tensor._data, tensor._type = data, self.type
        if self.is_dynamic and isinstance(data, Array):
            tensor._type = TensorType(self.type.dtype, data.shape, *self.type[2:])
        if self.model is None:
            tensor._origins = self.get_origins(operands)
        else:
            tensor._origins = operands[self.model]._origins
        return tensor


def report(problem: Problem, operands: Sequence[object], op: Op | None = None) -> None:
    """Raises or warns, with the lines that the names at fault come from."""
    tensors = {i: x for i, x in enumerate(operands) if isinstance(x, Tensor)}
    culprits, shown, notes = problem.culprits, problem.operand, []
    if shown is not None and shown in tensors:
        names = tensors[shown]._type.names
        if str(names) not in problem.message:
            titles = op.get_titles(len(operands))["operands"] if op else ()
            title = titles[shown] if shown < len(titles) else "it"
            notes.append(f"{title} has the names {names}")
        culprits = culprits or [(shown, dim) for dim in range(len(names))]
    for index, dim in culprits:
        if index in tensors and (origin := tensors[index]._origins[dim]):
            notes.append(f"{tensors[index]._type.names[dim]!r} comes from {origin}")
    notes += problem.hints
    message = "\nnote: ".join([problem.message, *dict.fromkeys(notes)])
    if problem.is_warning:
        return warn(message)
    error = (RangeError if problem.is_out_of_range else NamedError)(message)
    error._subject = op.get_titles(0)["title"] if op else None
    raise error


class Built(NamedTuple):
    values: list[int]
    #: One for each value that is a tensor.
    outputs: list[Output]
    warning: Problem | None


def build(
    graph: Graph,
    op: Op,
    values: Sequence[int],
    extents: Sequence[int],
    operands: Sequence[object],
    *,
    strict: bool,
    device: str,
) -> Built:
    """Adds `op` to `graph`, or raises. `values` are the IR values of `operands`."""
    attributes = {k: list(v) if type(v) is Integers else v for k, v in op.attributes}
    result = None if op.result is None else to_spec(op.result)
    try:
        results, problem = graph.add_op(
            "named." + op.name,
            values,
            extents,
            attributes,
            op.get_titles(len(values)),
            result,
            op.with_indices,
            strict,
        )
    except Error as error:  # A type or an attribute that MLIR cannot hold.
        raise NamedError(*error.args) from None
    if problem and not problem.is_warning:
        report(problem, operands, op)
    outputs = [
        Output(
            TensorType(dtypes.find_dtype(element), tuple(shape), tuple(names), device),
            sources,
            operands,
        )
        for _, (element, shape, names), sources in results
        if shape is not None
    ]
    return Built([value for value, _, _ in results], outputs, problem)
