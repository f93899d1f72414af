"""Builds the ops that converters ask for, and calls the converter of an ATen op."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from ...._core.errors import Error
from ...._ir.graph import SCALARS
from ...._ir.titles import get_operand_titles
from ...._native import Graph

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
Shape = Sequence[int]

#: The arguments that say where and in which layout a tensor is. Its element type
#: is that of the result.
_PLACEMENT = {"device", "dtype", "generator", "implicit", "layout", "memory_format"}
_PLACEMENT |= {"non_blocking", "pin_memory", "sparse", "sparse_grad"}

_converters: dict[str, tuple[Callable[..., Any], frozenset[str]]] = {}


class UnsupportedError(Error):
    """An ATen op, or this use of it, has no counterpart among our ops."""


class TensorMeta(NamedTuple):
    element: str
    shape: tuple[int, ...]

    def to_type(self) -> tuple[str, tuple[int, ...], list[None]]:
        """The type as `Graph` takes it, with no names."""
        return self.element, self.shape, [None] * len(self.shape)


class Origin(NamedTuple):
    """A call of `Importer.op`."""

    name: str
    operands: tuple[Any, ...]
    attributes: dict[str, Any]


class Value:
    """A tensor in the graph."""

    __slots__ = ("element", "id", "origin", "shape", "strides")

    def __init__(self, id: int, meta: TensorMeta, origin: Origin | None = None) -> None:
        self.id, self.origin = id, origin
        self.element, self.shape = meta
        #: PyTorch's strides and offset, which only `as_strided` needs.
        self.strides: tuple[Shape, int] | None = None

    @property
    def rank(self) -> int:
        return len(self.shape)

    def wrap(self, dim: int) -> int:
        """`dim`, counted from the start."""
        return dim % max(self.rank, 1)


def converts(names: str) -> Callable[[F], F]:
    """Registers a converter for all overloads of these ATen ops."""

    def register(function: F) -> F:
        entry = function, frozenset(inspect.signature(function).parameters)
        _converters.update(dict.fromkeys(names.split(), entry))
        return function

    return register


def convert_each(names: str, function: Callable[..., Any]) -> None:
    """Registers `function(op, ...)` for each word, which is `op` or `aten=op`."""
    for word in names.split():
        aten, _, op = word.rpartition("=")
        converts(aten or op)(functools.partial(function, op))


@functools.cache
def _get_titles(name: str, count: int) -> dict[str, Any]:
    return {"op": f"named.{name}", "operands": get_operand_titles(name, {}, count)}


class Importer:
    def __init__(self, graph: Graph, *, is_exact: bool = True) -> None:
        """Unless `is_exact`, the ops need only treat dims as PyTorch's do."""
        self.graph, self.is_exact = graph, is_exact
        #: The results of the ATen op that is being converted.
        self.outs: Sequence[TensorMeta] = ()
        self._seeds = 0

    @property
    def out(self) -> TensorMeta:
        return self.outs[0]

    @staticmethod
    def has_converter(name: str) -> bool:
        return name in _converters

    def call(
        self,
        function: Callable[..., T],
        arguments: Mapping[str, Any],
        outs: Sequence[TensorMeta],
    ) -> T:
        """Calls a converter, which has `x` for ATen's `self` or `input`."""
        self.outs = outs
        given = {"x" if k in ("self", "input") else k: v for k, v in arguments.items()}
        return function(self, **given)

    def convert(
        self, name: str, arguments: Mapping[str, Any], outs: Sequence[TensorMeta]
    ) -> list[Value]:
        """The results of the functional ATen op `name`, which are like `outs`.

        Those that only its derivative reads, which come last, are left out.
        """
        function, parameters = _converters[name]
        given = {
            key: value
            for key, value in arguments.items()
            if key in parameters or key not in _PLACEMENT
        }
        if all(0 in out.shape for out in outs):
            return [self.full(0, out) for out in outs]
        try:
            made = self.call(function, given, outs)
        except TypeError as error:  # An overload with other arguments.
            raise UnsupportedError(f"{name}: {error}") from error
        results = []
        for value, out in zip([made] if isinstance(made, Value) else made, outs):  # noqa: B905
            if value.shape != out.shape:
                raise UnsupportedError(f"{name} gives {out.shape}, not {value.shape}")
            results.append(self.cast(value, out.element))
        return results

    def ops(
        self,
        name: str,
        /,
        *operands: Any,
        result: TensorMeta | str | None = None,
        with_indices: bool = False,
        **attributes: Any,
    ) -> list[Value]:
        """Adds `named.<name>`, less the operands and attributes that are None.

        A list is a dense array of integers, and a tuple an array of attributes.
        """
        given = {
            k: v for k, v in attributes.items() if v is not None and v is not False
        }
        ids = [self._get_id(x) for x in operands if x is not None]
        type: Any = result and (result, None, ())
        if isinstance(result, TensorMeta):
            type = result.to_type()
        titles = _get_titles(name, len(ids))
        made, problem = self.graph.add_op(
            titles["op"], ids, (), given, titles, type, with_indices, False
        )
        if problem:
            raise UnsupportedError(problem.message)
        origin = Origin(name, operands, {"result": result, **given})
        return [
            Value(id, TensorMeta(element, tuple(shape)), origin)  # type: ignore[arg-type]
            for id, (element, shape, _), _ in made
        ]

    def op(self, name: str, /, *operands: Any, **attributes: Any) -> Value:
        return self.ops(name, *operands, **attributes)[0]

    def _get_id(self, operand: Any) -> int:
        if isinstance(operand, Value):
            return operand.id
        for kind, scalar in SCALARS.items():
            if isinstance(operand, kind):
                return self.graph.add_constant(kind(operand), scalar)
        raise UnsupportedError(f"no op takes a {type(operand).__name__}")

    def leave_out(self, what: str) -> None:
        """Says that a converter drops an effect that moves no dim."""
        if self.is_exact:
            raise UnsupportedError(f"there is no op for {what}")

    def take_seed(self) -> int:
        self._seeds += 1
        return self._seeds

    def cast(self, x: Value, element: str) -> Value:
        return x if x.element == element else self.op("cast", x, result=element)

    def full(self, value: float, like: TensorMeta) -> Value:
        value = bool(value) if like.element == "i1" else value
        number = float(value) if "f" in like.element else int(value)
        return self.op("full", result=like, value=number)

    def arange(self, size: int, start: int = 0, step: int = 1) -> Value:
        like = TensorMeta("i64", (size,))
        return self.op("arange", result=like, start=start, step=step)

    def reshape(self, x: Value, shape: Shape) -> Value:
        return x if x.shape == tuple(shape) else self.op("reshape", x, sizes=[*shape])

    def expand(self, x: Value, shape: Shape) -> Value:
        return x if x.shape == tuple(shape) else self.op("expand", x, sizes=[*shape])

    def permute(self, x: Value, dims: Sequence[int]) -> Value:
        order = tuple(map(x.wrap, dims))
        return x if order == tuple(range(x.rank)) else self.op("permute", x, dims=order)

    def narrow(
        self, x: Value, dim: int, start: int, length: int, step: int = 1
    ) -> Value:
        if length == x.shape[dim]:
            return x
        stop = start + length * step
        return self.op("slice", x, dim=x.wrap(dim), start=start, stop=stop, step=step)
