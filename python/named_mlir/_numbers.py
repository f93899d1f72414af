"""Numbers that are known only when a compiled function runs."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NoReturn, TypeAlias, final

from ._errors import TracingError
from ._graph import Op

if TYPE_CHECKING:
    from ._tensor import Tensor
    from ._trace import Trace

_Other: TypeAlias = "int | float | TracedNumber"
_Arithmetic: TypeAlias = "Callable[[TracedNumber, _Other], TracedNumber]"


def _arithmetic(
    on_integers: str | None, on_floats: str | None
) -> tuple[_Arithmetic, _Arithmetic]:
    """An operator and its reflection, from the upstream op for each type."""

    def apply(trace: Trace, left: _Other, right: _Other) -> TracedNumber:
        if not all(isinstance(x, int | float | TracedNumber) for x in (left, right)):
            return NotImplemented  # type: ignore[no-any-return]
        is_float = not on_integers or _is_float(left) or _is_float(right)
        name = on_floats if is_float else on_integers
        if not name:
            raise TracingError("// and % take traced integers, not floats")
        convert = trace.get_float if is_float else trace.get_index
        value = trace.graph.add_scalar_op(
            name, [convert(left), convert(right)], "f64" if is_float else "index"
        )
        return TracedNumber(trace, value, is_float)

    return (
        lambda self, other: apply(self._trace, self, other),
        lambda self, other: apply(self._trace, other, self),
    )


def _is_float(number: _Other) -> bool:
    return (
        number._is_float
        if isinstance(number, TracedNumber)
        else isinstance(number, float)
    )


def _comparison(name: str) -> Callable[[TracedNumber, object], Tensor]:
    def compare(self: TracedNumber, other: object) -> Tensor:
        if not isinstance(other, int | float | TracedNumber):
            return NotImplemented  # type: ignore[no-any-return]
        return self._trace.apply(Op(name), [self, other])[0]

    return compare


_float_power, _reflected_power = _arithmetic(None, "math.powf")


@final
class TracedNumber:
    """Under `jit`, a dynamic size, or the result of arithmetic on one.

    Ops, factories and slices take it as they take a number. A comparison gives a
    tensor of rank 0.
    """

    __module__ = "named_mlir"
    __slots__ = ("_is_float", "_trace", "_value")
    __array_ufunc__ = None

    def __init__(self, trace: Trace, value: int, is_float: bool) -> None:
        self._trace, self._value, self._is_float = trace, value, is_float

    __add__, __radd__ = _arithmetic("arith.addi", "arith.addf")
    __sub__, __rsub__ = _arithmetic("arith.subi", "arith.subf")
    __mul__, __rmul__ = _arithmetic("arith.muli", "arith.mulf")
    __floordiv__, __rfloordiv__ = _arithmetic("arith.floordivsi", None)
    __truediv__, __rtruediv__ = _arithmetic(None, "arith.divf")
    __rpow__ = _reflected_power
    __lt__, __le__ = _comparison("lt"), _comparison("le")
    __gt__, __ge__ = _comparison("gt"), _comparison("ge")
    __eq__ = _comparison("eq")  # type: ignore[assignment]
    __ne__ = _comparison("ne")  # type: ignore[assignment]

    def __mod__(self, other: _Other) -> TracedNumber:
        return self - self // other * other

    def __rmod__(self, other: _Other) -> TracedNumber:
        return other - other // self * self

    def __pow__(self, other: _Other) -> TracedNumber:
        if self._is_float or not isinstance(other, int) or other < 0:
            return _float_power(self, other)
        if other < 2:
            return self if other else self * 0 + 1
        return (self * self) ** (other // 2) * (self if other % 2 else 1)

    def __neg__(self) -> TracedNumber:
        return self * -1

    def __pos__(self) -> TracedNumber:
        return self

    def _refuse(self, *args: object) -> NoReturn:
        raise TracingError(
            "Python cannot branch on, loop over or convert a traced size, which is "
            "not known until the compiled function runs. Use its operators (n ** 0.5 "
            "for math.sqrt(n)), or leave the dim out of dynamic="
        )

    __bool__ = __index__ = __int__ = __float__ = __round__ = __hash__ = _refuse

    def __repr__(self) -> str:
        return f"<traced {'float' if self._is_float else 'int'}>"
