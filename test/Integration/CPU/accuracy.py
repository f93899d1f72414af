# RUN: %python %s
"""The error bounds of docs/internals/cpu.md and special values, against f64 and libm.

`--stride 1` measures every f32 value, and prints the errors.
"""

import argparse
import math

import numpy as np
from Inputs.linalg_text import DTYPES, Program

parser = argparse.ArgumentParser()
parser.add_argument("--stride", type=int, default=4099)
STRIDE = parser.parse_args().stride
SPECIAL = [0.0, -0.0, 1.0, -1.0, np.inf, -np.inf, np.nan]
random = np.random.default_rng(5)
np.seterr(all="ignore")


def compile_unary(op, element, **options):
    p = Program()
    return p.compile(p.map(op, p.argument("i", element)), **options)


def count_ulps(got, exact):
    """Infinities, NaN and the signs of zeros must be right; the rest is measured."""
    rounded = exact.astype(got.dtype)
    assert np.array_equal(np.isnan(got), np.isnan(rounded))
    known = ~np.isnan(rounded)
    assert np.array_equal(np.signbit(got[known]), np.signbit(rounded[known]))
    infinite = np.isinf(rounded)
    assert np.array_equal(got[infinite], rounded[infinite])
    errors = abs(got - exact) / np.spacing(abs(rounded))
    return errors[np.isfinite(rounded)].max(initial=0)


def sweep_f32():
    yield np.array(SPECIAL, np.float32)
    # Either side of where exp overflows.
    yield np.array([88.72283, 88.72284], np.float32)
    for start in range(0, 2**32, 2**20 * STRIDE):
        stop = min(start + 2**20 * STRIDE, 2**32)
        yield np.arange(start, stop, STRIDE).astype(np.uint32).view(np.float32)


# NumPy has no erf. In f64 ours is libm's, as this shows.
libm_erf = compile_unary("math.erf", "f64")
points = np.linspace(-6, 6, 1001)
assert libm_erf(points)[0].tolist() == [math.erf(x) for x in points]

# AVX-512 has a form of exp of its own.
for op, exact, bound, target in [
    ("math.exp", np.exp, 1.0, "avx2"),
    ("math.exp", np.exp, 1.0, "avx512"),
    ("math.log", np.log, 1.1, "host"),
    ("math.tanh", np.tanh, 5.0, "host"),
    ("math.erf", lambda x: libm_erf(x)[0], 5.0, "host"),
]:
    function = compile_unary(op, "f32", target=target)
    worst = 0.0
    for x in sweep_f32():
        (got,) = function(x)
        worst = max(worst, count_ulps(got, exact(x.astype(np.float64))))
        if op in ("math.tanh", "math.erf"):
            assert not (abs(got) > 1).any(), op
    x = np.arange(2**16).astype(np.uint16).view(np.float16)
    (got,) = compile_unary(op, "f16", target=target)(x)
    half = count_ulps(got, exact(x.astype(np.float64)))
    print(f"{op}: {worst:.3f} ulp in f32, {half:.3f} in f16", flush=True)
    assert worst <= bound and half <= 0.501, op

x = np.concatenate(
    [
        SPECIAL,
        random.uniform(-750, 712, 500_000),
        random.uniform(-1, 1, 500_000),
        random.integers(0, 2**64, 100_000, np.uint64).view(np.float64),
    ]
)
for target in ["avx2", "avx512"]:
    (got,) = compile_unary("math.exp", "f64", target=target)(x)
    worst = count_ulps(got, np.exp(x.astype(np.longdouble)))
    print(f"math.exp: {worst:.3f} ulp in f64")
    assert worst <= 1.0

p = Program()
cube = p.compile(p.map("math.powf", p.argument("i"), p.fill("i", "f32", "3.0")))
x = np.concatenate([SPECIAL, random.uniform(-9, 9, 100_000)]).astype(np.float32)
assert count_ulps(cube(x)[0], x.astype(np.float64) ** 3) <= 1.5


def compile_reduction(op, start, output, element="f32"):
    p = Program()
    return p.compile(p.reduce(op, start, p.argument("ij", element), output))


# Added one by one, these f32 values would be off by thousands of ulps.
for element in ["f32", "f64"]:
    for output, axis, shape in [
        ("", None, (2000, 2000)),
        ("i", 1, (2, 2_000_000)),
        ("j", 0, (500_000, 8)),
    ]:
        total = compile_reduction("arith.addf", "0.0", output, element)
        for x in [np.full(shape, 0.1), random.uniform(0, 1, shape)]:
            x = x.astype(DTYPES[element])
            # Contiguous rows, which NumPy sums pairwise.
            rows = np.ascontiguousarray(x.T if axis == 0 else x, np.longdouble)
            exact = np.atleast_1d(rows.sum(axis if axis is None else 1))
            error = count_ulps(np.atleast_1d(total(x)[0]), exact)
            assert error <= 4, (element, output, error)

x = random.random(10**8, np.float32).reshape(10**4, -1)
exact = x.sum(dtype=np.float64)
error = abs(compile_reduction("arith.addf", "0.0", "")(x)[0] - exact)
assert error <= abs(x.sum() - exact), error

# A special value anywhere, in a whole vector or a masked one, reaches the result.
for op, start, reference in [
    ("arith.addf", "0.0", np.sum),
    ("arith.maximumf", "0xFF800000", np.max),
    ("arith.minimumf", "0x7F800000", np.min),
    ("arith.mulf", "1.0", np.prod),
]:
    for output, axis in [("", None), ("i", 1), ("j", 0)]:
        function = compile_reduction(op, start, output)
        for shape in [(3, 5), (43, 2085)]:
            for specials in [[np.nan], [np.inf], [-np.inf], [np.inf, -np.inf]] * 3:
                x = np.ones(shape, np.float32)
                x.flat[random.choice(x.size, len(specials))] = specials
                np.testing.assert_array_equal(function(x)[0], reference(x, axis))

# Overflow gives infinity, not the NaN of a careless compensation.
huge = np.full((40, 5000), 1e37, np.float32)
zeros = np.full((40, 5000), -0.0, np.float32)
for output in ["", "i", "j"]:
    total = compile_reduction("arith.addf", "-0.0", output)
    assert np.isposinf(total(huge)[0]).all()
    assert np.signbit(total(zeros)[0]).all()

# The padding of a matmul's edge tiles does not meet its infinities.
p = Program()
matmul = p.compile(p.contract(p.argument("mk"), p.argument("kn"), "mn"))
a, b = np.ones((7, 9), np.float32), np.ones((9, 19), np.float32)
a[6, 8], a[0, 0], b[2, 18] = np.inf, np.nan, -np.inf
np.testing.assert_array_equal(matmul(a, b)[0], (a[:, :, None] * b).sum(1))
