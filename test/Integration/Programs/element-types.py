# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Every math op on every float type, and every cast, against NumPy in float64."""

import itertools
import math

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from Support.elements import decode, encode
from Support.targets import Function

FLOATS = {"f16": 2.0**-10, "bf16": 2.0**-7, "f32": 2.0**-22, "f64": 2.0**-50}
INTEGERS = ["i8", "i16", "i32", "i64"]


def run(arguments, ops):
    """`arguments` maps a name to (type, array); `ops` lists (text, result type)."""
    parameters = ", ".join(f"%{n}: tensor<?x{t}>" for n, (t, _) in arguments.items())
    types = ", ".join(f"tensor<?x{t}>" for _, t in ops)
    body = "\n".join(f"%r{i} = {text}" for i, (text, _) in enumerate(ops))
    results = ", ".join(f"%r{i}" for i in range(len(ops)))
    text = f"func.func @main({parameters}) -> ({types}) {{\n{body}\nreturn {results} : {types}\n}}"
    return Function(text, optimize=False)(*(a for _, a in arguments.values()))


SAME_NAME = "acos acosh asin asinh atan atanh cbrt ceil cos cosh exp exp2 expm1 floor log log10 log1p log2 sin sinh sqrt tan tanh trunc"
MATH = {
    f"math.{n} %x": lambda x, y, n=n: getattr(np, n)(x) for n in SAME_NAME.split()
} | {
    "math.absf %x": lambda x, y: abs(x),
    "math.erf %x": lambda x, y: np.vectorize(math.erf)(x),
    "math.erfc %x": lambda x, y: np.vectorize(math.erfc)(x),
    "math.rsqrt %x": lambda x, y: 1 / np.sqrt(x),
    "math.roundeven %x": lambda x, y: np.rint(x),
    "math.round %x": lambda x, y: np.trunc(x + np.copysign(0.5, x)),
    "math.atan2 %x, %y": np.atan2,
    "math.copysign %x, %y": np.copysign,
    "math.powf %x, %y": np.power,
    "math.fma %x, %y, %y": lambda x, y: x * y + y,
    "math.clampf %x to [%y, %y]": lambda x, y: np.clip(x, y, y),
    "arith.addf %x, %y": np.add,
    "arith.divf %x, %y": np.divide,
    "arith.remf %x, %y": np.fmod,
    "arith.negf %x": lambda x, y: -x,
    "arith.maximumf %x, %y": np.maximum,
    "arith.minnumf %x, %y": np.fmin,
}
PREDICATES = {"isnan": np.isnan, "isinf": np.isinf, "isfinite": np.isfinite}

np.seterr(all="ignore")
for type_, tolerance in FLOATS.items():
    x = encode(
        [-2.5, -0.75, 0, 1e-4, 0.3, 0.5, 1, 1.5, 2.5, np.inf, -np.inf, np.nan], type_
    )
    y = encode([2, -3, 1.5, 0.5, 4, -1, 2, 3, -0.5, 2, 3, 1], type_)
    ops = [(f"{op} : tensor<?x{type_}>", type_) for op in MATH]
    ops += [(f"math.{op} %x : tensor<?x{type_}>", "i1") for op in PREDICATES]
    results = run({"x": (type_, x), "y": (type_, y)}, ops)
    for (op, reference), result in zip(MATH.items(), results, strict=False):
        expected = decode(encode(reference(decode(x), decode(y)), type_))
        assert_allclose(
            decode(result), expected, rtol=tolerance, err_msg=f"{op} {type_}"
        )
    for reference, result in zip(
        PREDICATES.values(), results[len(MATH) :], strict=True
    ):
        assert_array_equal(result, reference(decode(x)), strict=True)

# 1e-6 is subnormal in f16, though not in the f32 that f16 is computed in.
x = np.float16([0, 1e-6, -(2**-14), 65504, np.inf, np.nan])
(normal,) = run({"x": ("f16", x)}, [("math.isnormal %x : tensor<?xf16>", "i1")])
assert_array_equal(normal, [False, False, True, True, False, False])

INTEGER_MATH = {
    "absi %x": lambda x, bits: abs(x),
    "ctlz %x": lambda x, bits: bits - (x % 2**bits).bit_length(),
    "cttz %x": lambda x, bits: (x & -x).bit_length() - 1 if x else bits,
    "ctpop %x": lambda x, bits: (x % 2**bits).bit_count(),
    "ipowi %x, %y": lambda x, bits: x**3,
}
for type_ in INTEGERS:
    values = [0, 1, -1, 4, -5, 2, 3]
    arguments = {
        "x": (type_, encode(values, type_)),
        "y": (type_, encode([3] * 7, type_)),
    }
    ops = [(f"math.{op} : tensor<?x{type_}>", type_) for op in INTEGER_MATH]
    for (op, reference), result in zip(
        INTEGER_MATH.items(), run(arguments, ops), strict=True
    ):
        assert result.tolist() == [reference(x, int(type_[1:])) for x in values], (
            op,
            type_,
        )


def find_cast(source, target):
    if (source in FLOATS) != (target in FLOATS):
        return "fptosi" if source in FLOATS else "sitofp"
    bits = [int(t.lstrip("bfi")) for t in (source, target)]
    if bits[0] == bits[1]:
        return None
    if source in FLOATS:
        return "extf" if bits[0] < bits[1] else "truncf"
    return "extsi" if bits[0] < bits[1] else "trunci"


# The last three are ties in bf16, and just above one in a way that f32 cannot see.
VALUES = [-100.7, -1, 0, 0.1, 3, 127, 1 + 2**-8, 1 + 3 * 2**-8, 1 + 2**-8 + 2**-40]
TYPES = [*FLOATS, *INTEGERS]
arguments = {t: (t, encode(VALUES, t)) for t in TYPES}
pairs = [pair for pair in itertools.product(TYPES, TYPES) if find_cast(*pair)]
casts = [
    (f"arith.{find_cast(s, t)} %{s} : tensor<?x{s}> to tensor<?x{t}>", t)
    for s, t in pairs
]
for (source, target), result in zip(pairs, run(arguments, casts), strict=True):
    expected = encode(decode(arguments[source][1]), target)
    assert_array_equal(
        decode(result), decode(expected), err_msg=f"{source} to {target}"
    )

# ui8 and i1, as arguments and as constants.
function = Function("""
#id = affine_map<(i) -> (i)>
func.func @main(%x: tensor<9xui8>, %flags: tensor<9xi1>) -> (tensor<9xui8>, tensor<9xi1>) {
  %limits = arith.constant dense<[1, 2, 3, 4, 128, 129, 200, 254, 255]> : tensor<9xui8>
  %mask = arith.constant dense<[true, false, true, true, false, false, true, false, true]> : tensor<9xi1>
  %empty = tensor.empty() : tensor<9xui8>
  %max = linalg.generic {indexing_maps = [#id, #id, #id], iterator_types = ["parallel"]}
      ins(%x, %limits : tensor<9xui8>, tensor<9xui8>) outs(%empty : tensor<9xui8>) {
  ^bb0(%a: ui8, %b: ui8, %out: ui8):
    %p = builtin.unrealized_conversion_cast %a : ui8 to i8
    %q = builtin.unrealized_conversion_cast %b : ui8 to i8
    %m = arith.maxui %p, %q : i8
    %r = builtin.unrealized_conversion_cast %m : i8 to ui8
    linalg.yield %r : ui8
  } -> tensor<9xui8>
  %differ = arith.xori %flags, %mask : tensor<9xi1>
  return %max, %differ : tensor<9xui8>, tensor<9xi1>
}
""")
x = np.arange(250, 0, -30, dtype=np.uint8)
largest, differ = function(x, x > 100)
assert_array_equal(
    largest, np.maximum(x, np.uint8([1, 2, 3, 4, 128, 129, 200, 254, 255])), strict=True
)
assert_array_equal(differ.view(np.uint8), (x > 100) ^ [1, 0, 1, 1, 0, 0, 1, 0, 1])
