"""Numbers that are known only when a compiled function runs."""

from __future__ import annotations

import numbers
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias, final

import numpy as np

from .._core.errors import TracingError
from .._core.tensor import Tensor
from .graph import Op

if TYPE_CHECKING:
    from .._core.dtypes import dtype
    from .trace import Trace

_Other: TypeAlias = "int | float | TracedNumber"
_Arithmetic: TypeAlias = "Callable[[TracedNumber, _Other], TracedNumber]"


def _to_plain(value: Any) -> Any:
    """Converts a NumPy scalar to a Python number."""
    if isinstance(value, np.floating):
        return float(value)
    return value.item() if isinstance(value, np.integer | np.bool_) else value


def _arithmetic(
    on_integers: str | None, on_floats: str | None
) -> tuple[_Arithmetic, _Arithmetic]:
    """An operator and its reflection, from the upstream op for each type."""

    def apply(trace: Trace, left: _Other, right: _Other) -> TracedNumber:
        left, right = _to_plain(left), _to_plain(right)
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
        other = _to_plain(other)
        if isinstance(other, int) and not isinstance(other, bool):
            other = int(other)
        if isinstance(other, np.ndarray):
            other = self._trace.capture_array(other)
        if isinstance(other, int | float | TracedNumber | Tensor):
            return self._trace.apply(Op(name), [self, other])[0]
        # Python would fall back on identity, and find an equal number unequal.
        if isinstance(other, numbers.Number) or hasattr(other, "__array__"):
            raise TypeError(
                f"cannot compare a traced size with a {type(other).__name__}"
            )
        return NotImplemented  # type: ignore[no-any-return]

    return compare


_maximum, _ = _arithmetic("arith.maxsi", "arith.maximumf")
_float_power, _reflected_power = _arithmetic(None, "math.powf")


@final
class TracedNumber:
    """Under `jit`, a dynamic size, or the result of arithmetic on one.

    Ops, factories and slices take it as they take a number. A comparison gives a
    tensor of rank 0.
    """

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
        return self.__divmod__(other)[1]

    def __rmod__(self, other: _Other) -> TracedNumber:
        return self.__rdivmod__(other)[1]

    def __divmod__(self, other: _Other) -> tuple[TracedNumber, TracedNumber]:
        quotient = self // other
        return quotient, self - quotient * other

    def __rdivmod__(self, other: _Other) -> tuple[TracedNumber, TracedNumber]:
        quotient = other // self
        return quotient, other - quotient * self

    def __pow__(self, other: _Other) -> TracedNumber:
        other = _to_plain(other)
        if self._is_float or not isinstance(other, int) or other < 0:
            return _float_power(self, other)
        if other < 2:
            return self if other else self * 0 + 1
        return (self * self) ** (other // 2) * (self if other % 2 else 1)

    def __neg__(self) -> TracedNumber:
        return self * -1

    def __pos__(self) -> TracedNumber:
        return self

    def __abs__(self) -> TracedNumber:
        return _maximum(self, -self)

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        raise TracingError(
            "a traced size cannot be put in a list for named_mlir.tensor, or given to "
            "NumPy: it is not known until the compiled function runs. Make a tensor of "
            "it alone with named_mlir.tensor or full, and join those with cat"
        )

    def _check_fits(self, element: dtype) -> None:
        """Adds a run-time range check, unless `element` holds any size."""
        if element._high < 2**63 - 1 or (self._is_float and element._name == "int64"):
            self._trace.bounds.append((self, element))

    def _refuse(self, *args: object) -> NoReturn:
        raise TracingError(
            "Python cannot branch on, loop over or convert a traced size, which is "
            "not known until the compiled function runs. Use its operators (n ** 0.5 "
            "for math.sqrt(n)), or leave the dim out of dynamic="
        )

    __bool__ = __index__ = __int__ = __float__ = __round__ = __hash__ = _refuse

    def __repr__(self) -> str:
        return f"<traced {'float' if self._is_float else 'int'}>"


def truncate(number: float | TracedNumber) -> int | TracedNumber:
    """`int` of a float that is not negative, as a size. Too great a one saturates."""
    largest = 2.0**62
    if not isinstance(number, TracedNumber):
        return int(min(number, largest))
    trace = number._trace
    operands = [trace.get_float(number), trace.get_float(largest)]
    value = trace.graph.add_scalar_op("arith.minimumf", operands, "f64")
    value = trace.graph.add_scalar_op("arith.fptosi", [value], "i64")
    value = trace.graph.add_scalar_op("arith.index_cast", [value], "index")
    return TracedNumber(trace, value, is_float=False)
