"""Builds the ops that converters ask for, and calls the converter of an ATen op."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from ...._core.errors import Error
from ...._ir.graph import SCALARS
from ...._ir.titles import get_operand_titles
from ...._native import DYNAMIC, Graph

if TYPE_CHECKING:
    from .sizes import Sizes

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
#: An `int`, or a `Size` that only a call knows.
Int = Any
Shape = Sequence[Int]

#: The arguments that say where and in which layout a tensor is. Its element type
#: is that of the result.
_PLACEMENT = {"device", "dtype", "implicit", "layout", "memory_format"}
_PLACEMENT |= {"non_blocking", "pin_memory", "sparse", "sparse_grad"}

#: The distance between the seeds of two random ops.
_SEED_STEP = 2**32


class _Converter(NamedTuple):
    function: Callable[..., Any]
    parameters: frozenset[str]
    for_check: bool


_converters: dict[str, _Converter] = {}


class UnsupportedError(Error):
    """An ATen op, or this use of it, has no counterpart among our ops."""


class TensorMeta(NamedTuple):
    element: str
    shape: tuple[Int, ...]

    def to_type(self) -> tuple[str, list[int | None], list[None]]:
        """The type as `Graph` takes it, with no names."""
        sizes = [size if isinstance(size, int) else None for size in self.shape]
        return self.element, sizes, [None] * len(sizes)


def is_static(*sizes: Int) -> bool:
    return all(isinstance(size, int) for size in sizes)


def widen(element: str) -> str:
    """The type in which PyTorch computes the steps of an op."""
    return "f32" if element in ("bf16", "f16") else element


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

    @property
    def meta(self) -> TensorMeta:
        return TensorMeta(self.element, self.shape)

    def wrap(self, dim: int) -> int:
        """`dim`, counted from the start."""
        return dim % max(self.rank, 1)


def converts(names: str, *, for_check: bool = True) -> Callable[[F], F]:
    """Registers a converter for all overloads of these ATen ops.

    Without `for_check`, its ops give the values, but treat the dims otherwise.
    """

    def register(function: F) -> F:
        parameters = frozenset(inspect.signature(function).parameters)
        entry = _Converter(function, parameters, for_check)
        _converters.update(dict.fromkeys(names.split(), entry))
        return function

    return register


def convert_each(
    names: str, function: Callable[..., Any], *, for_check: bool = True
) -> None:
    """Registers `function(op, ...)` for each word, which is `op` or `aten=op`."""
    for word in names.split():
        aten, _, op = word.rpartition("=")
        converts(aten or op, for_check=for_check)(functools.partial(function, op))


@functools.cache
def _get_titles(name: str, count: int) -> dict[str, Any]:
    return {"op": f"named.{name}", "operands": get_operand_titles(name, {}, count)}


def has_converter(name: str, *, for_check: bool = False) -> bool:
    return name in _converters and (_converters[name].for_check or not for_check)


class Importer:
    def __init__(
        self, graph: Graph, *, is_exact: bool = True, sizes: Sizes | None = None
    ) -> None:
        """Unless `is_exact`, the ops need only treat dims as PyTorch's do.

        With `sizes`, shapes and seeds may be known only to a call.
        """
        self.graph, self.is_exact, self.sizes = graph, is_exact, sizes
        #: The results of the ATen op that is being converted.
        self.outs: Sequence[TensorMeta] = ()
        #: How many of them must be made.
        self.needed = 1
        self._seeds = 0

    @property
    def out(self) -> TensorMeta:
        return self.outs[0]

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
        self,
        name: str,
        arguments: Mapping[str, Any],
        outs: Sequence[TensorMeta],
        needed: int = 1,
    ) -> list[Value]:
        """The results of the functional ATen op `name`, which are like `outs`.

        Past the first `needed`, those that only its derivative reads are left out.
        """
        function, parameters, _ = _converters[name]
        given = {
            key: value
            for key, value in arguments.items()
            if key in parameters or key not in _PLACEMENT
        }
        if given.pop("generator", None):
            self.leave_out("a generator other than the default one")
        if all(0 in out.shape for out in outs) and name != "nonzero":
            return [self.full(0, out) for out in outs]
        first = given.get("self")
        is_scalar = isinstance(first, Value) and not first.rank and "dim" in parameters
        if is_scalar:  # ATen lets it have the dims 0 and -1.
            given = {
                k: self.reshape(v, [1]) if isinstance(v, Value) and not v.rank else v
                for k, v in given.items()
            }
        self.needed = needed
        try:
            made = self.call(function, given, outs)
        except TypeError as error:  # An overload with other arguments.
            raise UnsupportedError(f"{name}: {error}") from error
        made = [made] if isinstance(made, Value) else made
        if len(made) < needed:
            raise UnsupportedError(f"{name} gives only {len(made)} of its results")
        return [
            self.conform(self.reshape(value, out.shape) if is_scalar else value, out)
            for value, out in zip(made, outs, strict=False)
        ]

    def conform(self, x: Value, like: TensorMeta) -> Value:
        """`x` with the element type of `like`, whose sizes it has at run time."""
        pairs = list(zip(x.shape, like.shape, strict=False))
        if x.rank != len(like.shape) or any(
            is_static(*pair) and pair[0] != pair[1] for pair in pairs
        ):
            raise UnsupportedError(f"expected the sizes {like.shape}, not {x.shape}")
        x = self.cast(x, like.element)
        if x.shape == like.shape:
            return x
        # Only a static size 1 broadcasts, so the type must say what PyTorch knows.
        sizes = [b if is_static(b) and not is_static(a) else -1 for a, b in pairs]
        if max(sizes) >= 0:
            x = self.op("expand", x, sizes=sizes)
        return Value(x.id, like)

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

        A list is a dense array of integers, and a tuple an array of attributes. Those
        that hold a `Size` come in the order in which the op takes its extents.
        """
        given = {
            k: v for k, v in attributes.items() if v is not None and v is not False
        }
        ids = [self._get_id(x) for x in operands if x is not None]
        extents: list[int] = []
        type: Any = result and (result, None, ())
        if isinstance(result, TensorMeta):
            type = result.to_type()
            self._take_extents([*result.shape], extents)
        written = {k: self._take_extents(v, extents) for k, v in given.items()}
        titles = _get_titles(name, len(ids))
        made, problem = self.graph.add_op(
            titles["op"], ids, extents, written, titles, type, with_indices, False
        )
        if problem:
            raise UnsupportedError(problem.message)
        origin = Origin(name, operands, {"result": result, **given})
        return [self.wrap(id, type, origin) for id, type, _ in made]

    def op(self, name: str, /, *operands: Any, **attributes: Any) -> Value:
        return self.ops(name, *operands, **attributes)[0]

    def wrap(self, id: int, type: Any, origin: Origin | None = None) -> Value:
        """The tensor that `Graph` has made."""
        element, shape, _ = type
        if self.sizes:
            shape = [
                self.sizes.measure(id, dim) if size is None else size
                for dim, size in enumerate(shape)
            ]
        return Value(id, TensorMeta(element, tuple(shape)), origin)

    def _take_extents(self, attribute: Any, extents: list[int]) -> Any:
        if isinstance(attribute, list):
            return [self._take_extents(item, extents) for item in attribute]
        if not self.sizes or not self.sizes.owns(attribute):
            return attribute
        extents.append(self.sizes.get_id(attribute))
        return DYNAMIC

    def _get_id(self, operand: Any) -> int:
        if isinstance(operand, Value):
            return operand.id
        if self.sizes and self.sizes.owns(operand):
            return self.sizes.get_id(operand)
        for kind, scalar in SCALARS.items():
            if isinstance(operand, kind):
                return self.graph.add_constant(kind(operand), scalar)
        raise UnsupportedError(f"no op takes a {type(operand).__name__}")

    def leave_out(self, what: str) -> None:
        """Says that a converter drops an effect that moves no dim."""
        if self.is_exact:
            raise UnsupportedError(f"there is no op for {what}")

    def take_seed(self) -> Int:
        self._seeds += 1
        return self.sizes.seed + self._seeds * _SEED_STEP if self.sizes else self._seeds

    def _with_shape(self, x: Value, shape: Shape) -> Value:
        """Tells a new tensor what its dynamic sizes are."""
        x.shape = tuple(
            [b if is_static(b) else a for a, b in zip(shape, x.shape, strict=True)]
        )
        return x

    def cast(self, x: Value, element: str) -> Value:
        if x.element == element:
            return x
        return self._with_shape(self.op("cast", x, result=element), x.shape)

    def full(self, value: Any, like: TensorMeta) -> Value:
        if self.sizes and self.sizes.owns(value):
            return self.expand(self.op("cast", value, result=like.element), like.shape)
        value = bool(value) if like.element == "i1" else value
        number = float(value) if "f" in like.element else int(value)
        return self._with_shape(self.op("full", result=like, value=number), like.shape)

    def arange(self, size: Int, start: Int = 0, step: Int = 1) -> Value:
        like = TensorMeta("i64", (size,))
        made = self.op("arange", result=like, start=start, step=step)
        return self._with_shape(made, like.shape)

    def reshape(self, x: Value, shape: Shape) -> Value:
        if x.shape == tuple(shape):
            return x
        return self._with_shape(self.op("reshape", x, sizes=[*shape]), shape)

    def expand(self, x: Value, shape: Shape) -> Value:
        if x.shape == tuple(shape):
            return x
        return self._with_shape(self.op("expand", x, sizes=[*shape]), shape)

    def permute(self, x: Value, dims: Sequence[int]) -> Value:
        order = tuple(map(x.wrap, dims))
        if order == tuple(range(x.rank)):
            return x
        made = self.op("permute", x, dims=order)
        return self._with_shape(made, [x.shape[dim] for dim in order])

    def narrow(
        self, x: Value, dim: int, start: Int, length: Int, step: int = 1
    ) -> Value:
        dim = x.wrap(dim)
        if length == x.shape[dim]:
            return x
        if step == 1 and not is_static(start, length, x.shape[dim]):
            made = self.op("narrow", x, dim=dim, start=start, length=length)
        else:
            stop = start + length * step
            made = self.op("slice", x, dim=dim, start=start, stop=stop, step=step)
        shape = (*x.shape[:dim], length, *x.shape[dim + 1 :])
        return (
            made
            if made.shape == shape
            else self.conform(made, x.meta._replace(shape=shape))
        )
