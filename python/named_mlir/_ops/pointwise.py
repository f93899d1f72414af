"""Pointwise ops."""

from __future__ import annotations

import operator
import sys
from typing import Any

from .._core import dtypes
from .._core.errors import NamedError
from .._core.tensor import Tensor
from .._dispatch.arguments import Number, Operand
from .._dispatch.dispatch import (
    apply,
    apply_all,
    cast,
    find_common_type,
    to_operand,
)
from .._dispatch.spellings import Function, method, spell
from .._ir.graph import Op, op
from .._ir.numbers import TracedNumber
from .._native import get_summary


def publish(entry: Function, name: str, *aliases: str, **spellings: Any) -> None:
    """Publishes the entry of the dialect's op `name`, with that op's summary."""
    entry.__name__, entry.__doc__ = name, get_summary(f"named.{name}") + "."
    spell(*aliases, **spellings)(entry)


def unary(name: str) -> Function:
    described = Op(name)

    def entry(input: Tensor) -> Tensor:
        return apply_all(described, (input,))[0]

    return entry


def _unary(
    name: str, *aliases: str, in_place: bool = True, operator: str | None = None
) -> None:
    publish(unary(name), name, *aliases, out=True, in_place=in_place, operator=operator)


def _binary(
    name: str, *aliases: str, in_place: bool = True, operator: str | None = None
) -> None:
    described = Op(name)

    def entry(input: Operand, other: Operand) -> Tensor:
        return apply_all(described, (input, other))[0]

    publish(entry, name, *aliases, out=True, in_place=in_place, operator=operator)


_unary("abs", "absolute", operator="abs")
_unary("neg", "negative", operator="neg")
_unary("bitwise_not", operator="invert")
_unary("trunc", "fix")
for _name in ("asin", "acos", "atan", "asinh", "acosh", "atanh"):
    _unary(_name, "arc" + _name[1:])
for _name in """
    sign sqrt rsqrt reciprocal exp exp2 expm1 log log2 log10 log1p sin cos tan
    sinh cosh tanh erf erfc erfinv sigmoid relu ceil floor round frac deg2rad rad2deg
    digamma lgamma i0 logical_not
""".split():  # noqa: SIM905
    _unary(_name)
for _name in ("signbit", "isnan", "isinf", "isfinite"):
    _unary(_name, in_place=False)


@spell(out=True, in_place=True)
def _square(input: Tensor) -> Tensor:
    """`input ** 2`."""
    return apply(Op("square"), [cast(input, find_common_type(input, 2))])


@spell(operator="pos")
def _positive(input: Tensor) -> Tensor:
    """`input` itself."""
    return input


def _polygamma(input: Tensor, n: int) -> Tensor:
    """The `n`th derivative of `digamma`."""
    return apply(op("polygamma", n=operator.index(n)), [input])


def _polygamma_function(n: int, input: Tensor) -> Tensor:
    return _polygamma(input, n)


spell(function=False, in_place=True)(_polygamma)
publish(_polygamma_function, "polygamma", method=False, out=True)

_ADD, _SUB, _MUL, _DIV = Op("add"), Op("sub"), Op("mul"), Op("div")


def is_one(factor: object) -> bool:
    return isinstance(factor, int | float) and factor == 1


def scale(value: Operand, factor: Number, element: dtypes.dtype) -> Tensor:
    """`factor * value`, in `element`."""
    if find_common_type(factor).is_floating_point and not element.is_floating_point:
        raise NamedError(f"a factor for {element} must be an integer, not {factor}")
    return cast(apply(_MUL, [cast(value, element), factor]), element)


@spell(out=True, in_place=True, operator="add")
def _add(input: Operand, other: Operand, *, alpha: Number = 1) -> Tensor:
    """`input + alpha * other`."""
    if type(alpha) is not int or alpha != 1:
        other = scale(other, alpha, find_common_type(input, other))
    return apply_all(_ADD, (input, other))[0]


@spell("subtract", out=True, in_place=True, operator="sub")
def _sub(input: Operand, other: Operand, *, alpha: Number = 1) -> Tensor:
    """`input - alpha * other`."""
    if type(alpha) is not int or alpha != 1:
        other = scale(other, alpha, find_common_type(input, other))
    return apply_all(_SUB, (input, other))[0]


@spell()
def _rsub(input: Tensor, other: Operand, *, alpha: Number = 1) -> Tensor:
    """`other - alpha * input`."""
    return _sub(other, input, alpha=alpha)


_binary("mul", "multiply", operator="mul")


@spell(out=True, in_place=True, operator="truediv")
def _true_divide(input: Operand, other: Operand) -> Tensor:
    """True quotient; integers become floats."""
    return apply_all(_DIV, (input, other))[0]


_QUOTIENTS = {None: _DIV, "trunc": Op("trunc_divide"), "floor": Op("floor_divide")}


@spell("divide", out=True, in_place=True)
def _div(input: Operand, other: Operand, *, rounding_mode: str | None = None) -> Tensor:
    """`true_divide`, or the quotient rounded toward 0 ("trunc") or down ("floor")."""
    if rounding_mode not in _QUOTIENTS:
        raise NamedError(
            f"rounding_mode must be None, 'trunc' or 'floor', not {rounding_mode!r}"
        )
    return apply_all(_QUOTIENTS[rounding_mode], (input, other))[0]


_binary("floor_divide", operator="floordiv")
_binary("remainder", operator="mod")
_binary("fmod")
_binary("copysign")


#: As in PyTorch, these powers are their own ops, which are faster.
_POWERS = {2: "square", 0.5: "sqrt", -0.5: "rsqrt", -1: "reciprocal"}


@spell(out=True, in_place=True, operator="pow")
def _pow(input: Operand, exponent: Operand) -> Tensor:
    """Power."""
    power = to_operand(exponent)
    if isinstance(input, Tensor) and isinstance(power, int | float):
        element = find_common_type(input, power)
        if power < 0 and not element.is_floating_point:
            raise NamedError("pow() cannot raise integers to a negative integer power")
        if power in _POWERS:
            return apply(Op(_POWERS[power]), [cast(input, element)])
    return apply(Op("pow"), [input, power])


_binary("atan2", "arctan2")
for _name in ("hypot", "igamma", "igammac", "logical_and", "logical_or", "logical_xor"):
    _binary(_name)
for _name in ("logaddexp", "logaddexp2", "maximum", "minimum"):
    _binary(_name, in_place=False)
for _name in ("and", "or", "xor"):
    _binary(f"bitwise_{_name}", operator=_name)
_binary("eq", operator="eq")
_binary("ne", "not_equal", operator="ne")
_binary("lt", "less", operator="lt")
_binary("le", "less_equal", operator="le")
_binary("gt", "greater", operator="gt")
_binary("ge", "greater_equal", operator="ge")


@spell(out=True, in_place=True)
def _addcmul(
    input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1
) -> Tensor:
    """`input + value * tensor1 * tensor2`."""
    if not find_common_type(input, tensor1, tensor2).is_floating_point:
        value = value if isinstance(value, TracedNumber) else int(value)
    return apply(Op("addcmul"), [input, tensor1, tensor2, value])


@spell(out=True, in_place=True)
def _addcdiv(
    input: Tensor, tensor1: Tensor, tensor2: Tensor, *, value: Number = 1
) -> Tensor:
    """`input + value * tensor1 / tensor2`."""
    return apply(Op("addcdiv"), [input, tensor1, tensor2, value])


@spell(out=True, in_place=True)
def _lerp(input: Tensor, end: Tensor, weight: Operand) -> Tensor:
    """`input + weight * (end - input)`."""
    return apply(Op("lerp"), [input, end, weight])


@spell()
def _isclose(
    input: Tensor,
    other: Tensor,
    rtol: Number = 1e-05,
    atol: Number = 1e-08,
    equal_nan: bool = False,
) -> Tensor:
    """Equal, or a finite distance apart of at most `atol + rtol * abs(other)`."""
    return apply(op("isclose", equal_nan=bool(equal_nan)), [input, other, rtol, atol])


@spell(out=True, in_place=True)
def _logit(input: Tensor, eps: Number | None = None) -> Tensor:
    """`log(x / (1 - x))`, for `input` clamped to lie from `eps` to `1 - eps`."""
    return apply(Op("logit"), [input, -1.0 if eps is None else eps])


@spell(out=True, in_place=True)
def _nan_to_num(
    input: Tensor,
    nan: Number | None = 0.0,
    posinf: Number | None = None,
    neginf: Number | None = None,
) -> Tensor:
    """Numbers in place of NaN and the infinities: by default 0 and the extremes."""
    largest = min(float(input.dtype._high), sys.float_info.max)
    pairs = [(nan, 0.0), (posinf, largest), (neginf, -largest)]
    values = [default if given is None else given for given, default in pairs]
    return apply(Op("nan_to_num"), [input, *values])


@spell(out=True, in_place=True)
def _clamp_min(input: Tensor, min: Operand) -> Tensor:
    """`input`, but no less than `min`."""
    return apply(op("clamp", min=True), [input, min])


@spell(out=True, in_place=True)
def _clamp_max(input: Tensor, max: Operand) -> Tensor:
    """`input`, but no more than `max`."""
    return apply(op("clamp", max=True), [input, max])


@spell("clip", out=True, in_place=True)
def _clamp(
    input: Tensor, min: Operand | None = None, max: Operand | None = None
) -> Tensor:
    """`input`, but no less than `min` and no more than `max`."""
    if min is not None and max is not None:
        return apply(Op("clamp"), [input, min, max])
    if min is not None:
        return _clamp_min(input, min)
    if max is not None:
        return _clamp_max(input, max)
    raise NamedError("clamp() needs min, max or both")


@spell(method=False, out=True, in_place=True)
def _threshold(input: Tensor, threshold: Number, value: Number) -> Tensor:
    """`value` where `input` is at most `threshold`, and `input` elsewhere."""
    for number in (threshold, value):
        dtypes.check_fits(to_operand(number), input.dtype)
    return apply(Op("threshold"), [input, threshold, value])


@spell(method=False, out=True)
def _where(condition: Tensor, input: Operand, other: Operand) -> Tensor:
    """`input` where `condition` holds, and `other` elsewhere."""
    return apply(Op("where"), [condition, input, other])


def _where_method(input: Tensor, condition: Tensor, other: Operand) -> Tensor:
    return _where(condition, input, other)


_where_method.__name__, _where_method.__doc__ = "where", _where.__doc__
method(_where_method)


def to_fill(input: Tensor, value: Operand) -> object:
    operand = to_operand(value)
    dtypes.check_fits(operand, input.dtype)
    return operand


@spell(in_place=True)
def _masked_fill(input: Tensor, mask: Tensor, value: Operand) -> Tensor:
    """`value` where `mask` holds, and `input` elsewhere. Their names unify."""
    return apply(Op("masked_fill"), [input, mask, to_fill(input, value)])
