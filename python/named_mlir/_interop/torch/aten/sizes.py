"""Numbers that only a call knows: dynamic sizes, PyTorch's symbols, and seeds."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

import sympy
from torch.utils._sympy import functions

from ...._native import Graph
from .importer import UnsupportedError

#: What each call draws from PyTorch's generator.
SEED = sympy.Dummy("seed", integer=True)

#: The arithmetic that the IR does itself, so that it sees how sizes are related.
_ARITHMETIC = {
    sympy.Add: "arith.addi",
    sympy.Mul: "arith.muli",
    functions.CleanDiv: "arith.floordivsi",
    functions.FloorDiv: "arith.floordivsi",
    functions.Max: "arith.maxsi",
    functions.Min: "arith.minsi",
}


_SCALARS = {bool: "i1", int: "index", float: "f64"}


def get_kind(expr: Any) -> type:
    if expr.is_Boolean or expr.is_Relational:
        return bool
    return int if expr.is_integer else float


def _arithmetic(function: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    """An operator and its reflection."""

    def apply(self: Size, left: Any, right: Any) -> Any:
        return self.owner.wrap(function(_to_expr(left), _to_expr(right)))

    return lambda a, b: apply(a, a, b), lambda a, b: apply(a, b, a)


def _comparison(function: Callable[[Any, Any], Any]) -> Callable[[Size, Any], bool]:
    return lambda a, b: bool(a.owner.decide(function(a.expr, _to_expr(b))))


def _to_expr(number: Any) -> Any:
    return number.expr if isinstance(number, Size) else sympy.sympify(number)


class Size:
    """A converter uses it as it does a number.

    `==` says whether two are known to be equal. Any other question is answered for
    the example that PyTorch traced, which compiles again where the answer differs.
    """

    def __init__(self, owner: Sizes, expr: Any) -> None:
        self.owner, self.expr = owner, expr

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __floordiv__, __rfloordiv__ = _arithmetic(functions.FloorDiv)
    __mod__, __rmod__ = _arithmetic(lambda a, b: a - functions.FloorDiv(a, b) * b)
    __lt__, __le__ = _comparison(operator.lt), _comparison(operator.le)
    __gt__, __ge__ = _comparison(operator.gt), _comparison(operator.ge)

    def __neg__(self) -> Any:
        return self * -1

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Size) and self.expr == other.expr

    def __hash__(self) -> int:
        return hash(self.expr)

    def __bool__(self) -> bool:
        return bool(self.owner.decide(sympy.Ne(self.expr, 0)))

    def __index__(self) -> int:
        return int(self.owner.decide(self.expr))

    def __float__(self) -> float:
        return float(self.owner.decide(self.expr))

    def __repr__(self) -> str:
        return str(self.expr)


class Sizes:
    """Gives each such number its scalar in one graph."""

    def __init__(self, graph: Graph, supply: Callable[[Any], None]) -> None:
        """`supply(expr)` says that the call passes `expr` as the next argument."""
        self._graph, self._supply = graph, supply
        self._shape_env: Any = None
        self._ids: dict[Any, int] = {}
        #: A tensor and a dim that have this size.
        self._dims: dict[Any, tuple[int, int]] = {}
        self.seed = Size(self, SEED)

    @staticmethod
    def owns(value: object) -> bool:
        return isinstance(value, Size)

    def wrap(self, expr: Any) -> Any:
        return Size(self, expr) if expr.free_symbols else get_kind(expr)(expr)

    def take(self, number: Any) -> Any:
        """PyTorch's number, which may be symbolic."""
        if isinstance(number, int | float):
            return number
        self._shape_env = number.node.shape_env
        return self.wrap(number.node.expr)

    def clamp(self, number: Any, low: Any, high: Any) -> Any:
        least = functions.Max(_to_expr(number), _to_expr(low))
        return self.wrap(functions.Min(least, _to_expr(high)))

    def decide(self, expr: Any) -> Any:
        """Its value in the example, on which PyTorch then guards."""
        if expr.atoms(sympy.Dummy):
            raise UnsupportedError("it needs a size that only the call knows")
        return self._shape_env.evaluate_expr(expr) if expr.free_symbols else expr

    def bind(self, size: Any, tensor: int, dim: int) -> None:
        if isinstance(size, Size):
            self._dims.setdefault(size.expr, (tensor, dim))

    def measure(self, tensor: int, dim: int) -> Size:
        size = Size(self, sympy.Dummy(integer=True, nonnegative=True))
        self.bind(size, tensor, dim)
        return size

    def read(self, tensor: int, element: str) -> Size:
        """The integer in a tensor of rank 0."""
        symbol = sympy.Dummy(integer=True)
        number = self._graph.add_scalar_op("tensor.extract", [tensor], element)
        self._ids[symbol] = self._add("arith.index_cast", number)
        return Size(self, symbol)

    def get_id(self, size: Size) -> int:
        return self._find(size.expr)

    def _find(self, expr: Any) -> int:
        if expr not in self._ids:
            self._ids[expr] = self._compute(expr)
        return self._ids[expr]

    def _add(self, name: str, *operands: int) -> int:
        return self._graph.add_scalar_op(name, operands, "index")

    def _compute(self, expr: Any) -> int:
        if expr.is_Integer:
            return self._graph.add_constant(int(expr), "index")
        if expr in self._dims:
            tensor, dim = self._dims[expr]
            made, _ = self._graph.add_op(
                "named.size", [tensor], (), {"dim": dim}, {}, None, False, False
            )
            return made[0][0]
        name, parts = _ARITHMETIC.get(expr.func), expr.args
        if expr.is_Pow and expr.exp.is_Integer and expr.exp > 0:
            name, parts = "arith.muli", [expr.base] * int(expr.exp)
        if name and all(part.is_integer for part in parts):
            add = functools.partial(self._add, name)
            return functools.reduce(add, map(self._find, parts))
        self._supply(expr)
        return self._graph.add_argument((_SCALARS[get_kind(expr)], None, ()))
