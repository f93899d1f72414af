"""Ops that work element by element."""

from __future__ import annotations

import math
from typing import Any

from .importer import Importer, Value, convert_each, converts, widen


def _apply(g: Importer, op: str, *operands: Any, **attributes: Any) -> Value:
    """Our ops make f32 of integers, where PyTorch's default may be f64."""
    if g.out.element == "f64":
        operands = tuple(
            [g.cast(x, "f64") if isinstance(x, Value) else x for x in operands]
        )
    return g.op(op, *operands, **attributes)


def _unary(op: str, g: Importer, x: Value) -> Value:
    return _apply(g, op, x)


def _binary(op: str, g: Importer, x: Any, other: Any) -> Value:
    return _apply(g, op, x, other)


def _scaled(op: str, g: Importer, x: Any, other: Any, alpha: float = 1) -> Value:
    if alpha == 1:
        return _apply(g, op, x, other)
    if not isinstance(other, Value):
        return _apply(g, op, x, other * alpha)
    element = g.out.element
    if element == "i1":
        return g.op(op, x, g.op("mul", other, bool(alpha)))
    # The product is not rounded to a narrow float.
    return g.op(op, x, g.op("mul", g.cast(other, widen(element)), alpha))


def _shift(op: str, g: Importer, x: Any, other: Any) -> Value:
    """A count outside of the type's bits shifts all of them out."""
    bits = int(g.out.element.lstrip("ui"))
    count = g.op("cast", other, result="i64")
    fits = g.op("logical_and", g.op("ge", count, 0), g.op("lt", count, bits))
    wide = g.cast(g.op("cast", x, result=g.out.element), "i64")
    # As an i64, 2 ** 63 is negative.
    limit = 63 if op == "mul" else 62
    shifted = g.op(op, wide, g.op("pow", 2, g.op("clamp", count, 0, limit)))
    if op == "mul":
        return g.op("where", fits, shifted, 0)
    sign = g.op("neg", g.cast(g.op("lt", wide, 0), "i64"))
    return g.op(
        "where", g.op("logical_and", fits, g.op("le", count, limit)), shifted, sign
    )


def _ignore_nan(op: str, g: Importer, x: Value, other: Value) -> Value:
    best = g.op("where", g.op("isnan", other), x, g.op(op, x, other))
    return g.op("where", g.op("isnan", x), other, best)


def _add_product(
    op: str, g: Importer, x: Value, tensor1: Value, tensor2: Value, value: float = 1
) -> Value:
    return g.op(op, x, tensor1, tensor2, value)


convert_each(
    """abs acos acosh asin asinh atan atanh bitwise_not ceil cos cosh deg2rad digamma
    erf erfc erfinv exp exp2 expm1 floor frac i0 isfinite isinf isnan lgamma log log10
    log1p log2 logical_not neg rad2deg reciprocal relu rsqrt sgn=sign sigmoid sign
    signbit silu sin sinh special_i1=i1 sqrt square tan tanh trunc""",
    _unary,
)
convert_each(
    """atan2 bitwise_and bitwise_or bitwise_xor copysign eq floor_divide fmod ge gt
    hypot igamma igammac le logaddexp logaddexp2 logical_and logical_or logical_xor lt
    maximum minimum mul ne remainder""",
    _binary,
)
convert_each("add sub", _scaled)
convert_each("fmax=maximum fmin=minimum", _ignore_nan)
convert_each(
    """__lshift__=mul __rshift__=floor_divide bitwise_left_shift=mul
    bitwise_right_shift=floor_divide""",
    _shift,
)
convert_each("addcdiv addcmul", _add_product)


@converts("_to_copy alias clone contiguous detach lift_fresh lift_fresh_copy")
def identity(g: Importer, x: Value) -> Value:
    return x


@converts("prims::convert_element_type")
def convert_element_type(g: Importer, a: Value) -> Value:
    return a


@converts("prims::fma")
def multiply_add(g: Importer, a: Any, b: Any, c: Any) -> Value:
    return g.op("addcmul", c, a, b, 1)


@converts("angle")
def angle(g: Importer, x: Value) -> Value:
    x = g.cast(x, g.out.element)
    return g.op(
        "where", g.op("lt", x, 0), math.pi, g.op("where", g.op("isnan", x), x, 0)
    )


@converts("copy")
def copy(g: Importer, x: Value, src: Value) -> Value:
    return g.expand(g.reshape(src, src.shape[max(src.rank - x.rank, 0) :]), x.shape)


@converts("rsub")
def rsub(g: Importer, x: Value, other: Any, alpha: float = 1) -> Value:
    return _scaled("sub", g, other, x, alpha)


@converts("div true_divide")
def div(g: Importer, x: Any, other: Any, rounding_mode: str | None = None) -> Value:
    return _apply(g, f"{rounding_mode}_divide" if rounding_mode else "div", x, other)


@converts("pow")
def power(g: Importer, x: Any, exponent: Any) -> Value:
    if isinstance(exponent, float) and abs(exponent) == 0.5:  # It differs at -inf.
        return _apply(g, "sqrt" if exponent > 0 else "rsqrt", x)
    return _apply(g, "pow", x, exponent)


@converts("round")
def round_(g: Importer, x: Value, decimals: int = 0) -> Value:
    if not decimals:
        return g.op("round", x)
    there, back = ("mul", "div") if decimals > 0 else ("div", "mul")
    scale, x = 10.0 ** abs(decimals), g.cast(x, widen(x.element))
    return g.op(back, g.op("round", g.op(there, x, scale)), scale)


@converts("polygamma")
def polygamma(g: Importer, n: int, x: Value) -> Value:
    return _apply(g, "polygamma", x, n=n)


@converts("elu")
def elu(
    g: Importer, x: Value, alpha: float = 1, scale: float = 1, input_scale: float = 1
) -> Value:
    if scale == input_scale == 1:
        return g.op("elu", x, alpha)
    x = g.cast(x, widen(x.element))
    below = g.op("mul", g.op("expm1", g.op("mul", x, input_scale)), alpha)
    return g.op("mul", g.op("where", g.op("gt", x, 0), x, below), scale)


@converts("where")
def where(g: Importer, condition: Value, x: Any, other: Any) -> Value:
    return g.op("where", g.cast(condition, "i1"), x, other)


@converts("masked_fill")
def masked_fill(g: Importer, x: Value, mask: Value, value: Any) -> Value:
    if mask.rank > x.rank:
        x = g.expand(x, g.out.shape)
    return g.op("masked_fill", x, g.cast(mask, "i1"), value)


@converts("clamp clamp_max clamp_min")
def clamp(g: Importer, x: Value, min: Any = None, max: Any = None) -> Value:
    return g.op("clamp", x, min, max, min=max is None, max=min is None)


@converts("lerp")
def lerp(g: Importer, x: Value, end: Value, weight: Any) -> Value:
    return g.op("lerp", x, end, weight)


@converts("gelu")
def gelu(g: Importer, x: Value, approximate: str = "none") -> Value:
    return g.op("gelu", x, tanh=approximate == "tanh")


@converts("hardtanh")
def hardtanh(g: Importer, x: Value, min_val: float = -1, max_val: float = 1) -> Value:
    return g.op("hardtanh", x, min_val, max_val)


@converts("leaky_relu")
def leaky_relu(g: Importer, x: Value, negative_slope: float = 0.01) -> Value:
    return g.op("leaky_relu", x, negative_slope)


@converts("_prelu_kernel")
def prelu(g: Importer, x: Value, weight: Value) -> Value:
    return g.op("leaky_relu", x, weight)


@converts("softplus")
def softplus(g: Importer, x: Value, beta: float = 1, threshold: float = 20) -> Value:
    return g.op("softplus", x, beta, threshold)


@converts("threshold")
def threshold(g: Importer, x: Value, threshold: float, value: float) -> Value:
    return g.op("threshold", x, threshold, value)


@converts("logit")
def logit(g: Importer, x: Value, eps: float | None = None) -> Value:
    return g.op("logit", x, -math.inf if eps is None else eps)
