# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Every pointwise op on every element type that it takes, against NumPy."""

import itertools
import math

import numpy as np

from Support.programs import ELEMENTS, Program

np.seterr(all="ignore")
erf = np.vectorize(math.erf)

FLOAT_UNARY = {
    "reciprocal": np.reciprocal,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
    "erf": erf,
    "erfc": np.vectorize(math.erfc),
    "frac": lambda x: x - np.trunc(x),
    "softsign": lambda x: x / (1 + abs(x)),
    **{
        name: getattr(np, name)
        for name in [
            "sqrt",
            "exp",
            "exp2",
            "expm1",
            "log",
            "log2",
            "log10",
            "log1p",
            "sin",
            "cos",
            "tan",
            "asin",
            "acos",
            "atan",
            "sinh",
            "cosh",
            "tanh",
            "asinh",
            "acosh",
            "atanh",
            "deg2rad",
            "rad2deg",
        ]
    },
}
NUMBER_UNARY = {
    "abs": np.abs,
    "neg": np.negative,
    "square": np.square,
    "relu": lambda x: np.maximum(x, x.dtype.type(0)),
    **{name: getattr(np, name) for name in ["ceil", "floor", "round", "trunc"]},
    # PyTorch gives 0 for NaN, where NumPy gives NaN.
    "sign": lambda x: np.sign(np.where(np.isnan(x), x.dtype.type(0), x)),
}
TESTS = {
    name: getattr(np, name)
    for name in ["logical_not", "isnan", "isinf", "isfinite", "signbit"]
}
ANY_BINARY = {
    "add": np.add,
    "mul": np.multiply,
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    **{
        name: getattr(np, name)
        for name in ["maximum", "minimum", "logical_and", "logical_or", "logical_xor"]
    },
}
FLOAT_BINARY = ["copysign", "hypot", "logaddexp", "logaddexp2"]
BITS = ["bitwise_and", "bitwise_or", "bitwise_xor"]


def samples(dtype):
    if dtype.kind == "f":
        finite = [0.0, -0.0, 1, -1, 0.5, -0.5, 1.5, 2.5, -2.75, 0.1, 1e-3, 7, -9, 100]
        return np.array([*finite, np.inf, -np.inf, np.nan], dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    limits = np.iinfo(dtype)
    values = [0, 1, -1, 2, -2, 3, 7, -7, 100, limits.min, limits.max]
    return np.array([v for v in values if v >= limits.min], dtype)


def integer_powers(bases, exponents):
    """Wraps around; a negative exponent truncates toward 0, as in PyTorch."""
    modulus = 2 ** (8 * bases.itemsize)
    rows = [
        [
            pow(b, abs(e), modulus) if e >= 0 or abs(b) == 1 else 0
            for b in bases.tolist()
        ]
        for e in exponents.tolist()
    ]
    return np.array(rows, np.uint64).astype(bases.dtype)


def check_type(dtype):
    program = Program(dynamic=True)
    values = samples(dtype)
    x = program.argument(values, ["X"])
    y = program.argument(values[:, None], ["Y", None])
    unary, binary = dict(TESTS), dict(ANY_BINARY)
    if dtype.kind != "b":
        unary |= NUMBER_UNARY
        binary["sub"] = np.subtract
    else:
        unary["sign"] = np.copy
    if dtype.kind == "f":
        for name, function in FLOAT_UNARY.items():
            unary[name] = lambda v, f=function: f(v.astype(np.float64)).astype(dtype)
        binary |= {"div": np.divide, "pow": np.power, "atan2": np.atan2}
        binary |= {name: getattr(np, name) for name in FLOAT_BINARY}
    else:
        unary["bitwise_not"] = np.invert
        binary |= {name: getattr(np, name) for name in BITS}
    for name, function in unary.items():
        program.expect(name, [x], "", function(x.array))
    for name, function in binary.items():
        program.expect(name, [x, y], "", function(x.array, y.array))

    mask = program.op("lt", [x, y], "", x.array < y.array)
    program.expect("where", [mask, x, y], "", np.where(mask.array, x.array, y.array))
    program.expect("clamp", [x, y], "min", np.maximum(x.array, y.array))
    program.expect("clamp", [x, y], "max", np.minimum(x.array, y.array))
    if dtype.kind != "b":
        high = program.argument(np.array(3, dtype))
        clamped = np.minimum(np.maximum(x.array, y.array), high.array)
        program.expect("clamp", [x, y, high], "", clamped)
        kept = np.where(x.array <= y.array, high.array, x.array)
        program.expect("threshold", [x, y, high], "", kept)
        added = x.array + high.array * y.array * x.array
        program.expect("addcmul", [x, y, x, high], "", added)
        if dtype.kind == "f":
            added = x.array + high.array * y.array / x.array
            program.expect("addcdiv", [x, y, x, high], "", added)
        divisors = values if dtype.kind == "f" else values[values != 0]
        divisor = program.argument(divisors[:, None], ["D", None])
        for name in ["floor_divide", "remainder", "fmod"]:
            program.expect(
                name, [x, divisor], "", getattr(np, name)(x.array, divisor.array)
            )
        if dtype.kind == "f":
            quotient = np.trunc(x.array / divisor.array)
        else:
            quotient = (x.array - np.fmod(x.array, divisor.array)) // divisor.array
        program.expect("trunc_divide", [x, divisor], "", quotient)
    if dtype.kind in "iu":
        program.expect("pow", [x, y], "", integer_powers(values, values))
    program.check()


def check_casts():
    program = Program()
    for source, target in itertools.product(map(np.dtype, ELEMENTS), repeat=2):
        values = samples(source)
        if source.kind == "f" and target.kind in "iu":
            values = values[
                np.isfinite(values) & ((values >= 0) | (target.kind == "i"))
            ]
        program.expect("cast", [program.argument(values)], "", values.astype(target))
    program.check(ulps=0)


def check_activations():
    program = Program()
    x = program.argument(np.linspace(-6, 6, 101, dtype=np.float32))
    v = x.array.astype(np.float64)
    exact = v * (1 + erf(v / math.sqrt(2))) / 2
    approximate = v * (1 + np.tanh(math.sqrt(2 / math.pi) * (v + 0.044715 * v**3))) / 2
    program.expect("gelu", [x], "", exact.astype(np.float32))
    program.expect("gelu", [x], "tanh", approximate.astype(np.float32))
    program.expect("tanhshrink", [x], "", (v - np.tanh(v)).astype(np.float32))
    program.check(absolute=16)


def check_extremes():
    """Where the plain formulas would overflow or underflow."""
    program = Program(dynamic=True)
    for info in map(np.finfo, [np.float32, np.float64]):
        powers = np.linspace(info.minexp - info.nmant, info.maxexp - 2, 60)
        values = np.exp2(powers).astype(info.dtype)
        x, y = program.argument(values), program.argument(-values[:, None])
        program.expect("hypot", [x, y], "", np.hypot(x.array, y.array))
        for name in ["logaddexp", "logaddexp2"]:
            program.expect(name, [x, x], "", getattr(np, name)(values, values))
    program.check(ulps=2)


def to_bf16(array):
    bits = np.asarray(array, np.float32).view(np.uint32)
    return ((bits + 0x7FFF + (bits >> 16 & 1)) & 0xFFFF0000).view(np.float32)


def check_bf16():
    """NumPy has no bf16, so the values enter and leave as f32."""
    program = Program(dynamic=True)
    values = np.random.default_rng(0).uniform(0.5, 2, (3, 1000)).astype(np.float32)
    narrow = to_bf16(values)
    x = program.op("cast", [program.argument(values)], "", narrow, element="bf16")
    row = program.op("select", [x], "0 at 0", narrow[0], element="bf16")
    for name, operands, clauses, expected in [
        ("mul", [x, row], "", narrow * narrow[0]),
        ("sqrt", [x], "", np.sqrt(narrow)),
        # A sum that was kept in bf16 would stall at 512.
        ("sum", [x], "over [1]", narrow.sum(1, np.float64)),
        ("cumsum", [x], "over [1]", narrow.cumsum(1, np.float64)),
        ("matmul", [x, row], "", narrow.astype(np.float64) @ narrow[0]),
    ]:
        result = program.op(name, operands, clauses, to_bf16(expected), element="bf16")
        program.expect("cast", [result], "", result.array)
    program.check(ulps=0)


for element in ELEMENTS:
    check_type(np.dtype(element))
check_casts()
check_activations()
check_extremes()
check_bf16()
