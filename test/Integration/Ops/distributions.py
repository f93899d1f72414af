# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""The random ops: seeded statistics against exact distributions, and their domains."""

import math

import numpy as np
from numpy import inf, nan

from Support import capi
from Support.programs import ELEMENTS, Program, compare
from Support.targets import Function

COUNT = 20_000
# A right sampler exceeds this Kolmogorov-Smirnov distance for one seed in 1,000.
DISTANCE = 1.95 / math.sqrt(COUNT)
phi = np.vectorize(lambda x: math.erfc(-x / math.sqrt(2)) / 2)


def add(program, op, like, parameters, clauses=None):
    kind = np.int64 if op == "randint" else np.float64
    operands = [program.argument(like)]
    operands += [program.argument(np.array(p, kind)) for p in parameters]
    program.expect(op, operands, clauses or f"seed {len(program.lines)}", like)


def draw(program):
    """The results, which must not depend on the target, the pipeline or the threads."""
    results = program.call(threads=3)
    plain = program.call(optimize=False, target="cpu")
    for got, want, value in zip(results, plain, program.results, strict=True):
        # Only the functions of libm and libdevice may round differently.
        is_rounded = any(op in value.source for op in ["normal", "exponen", "cauchy"])
        step = 32 * np.finfo(got.dtype).eps if is_rounded else 0
        compare(got, want, step, step, value.source)
    return results


def check_distribution(values, cdf, below, moments, context):
    """`cdf` and `below` are the chances of at most a point, and of less."""
    points, counts = np.unique(values.astype(np.float64), return_counts=True)
    reached = np.cumsum(counts) / COUNT
    gaps = reached - cdf(points), reached - counts / COUNT - below(points)
    assert np.abs(gaps).max() < DISTANCE, (context, np.abs(gaps).max())
    if moments:
        mean, variance = moments
        deviations = values.astype(np.float64) - mean
        for sample in deviations, deviations**2 - variance:
            assert abs(sample.mean()) <= 4 * sample.std() / COUNT**0.5, context


# The op, its parameters, its CDF, and its mean and variance.
CONTINUOUS = [
    ("uniform", [-2, 6], lambda x: (x + 2) / 8, (2, 64 / 12)),
    ("normal", [1, 3], lambda x: phi((x - 1) / 3), (1, 9)),
    (
        "log_normal",
        [1, 0.5],
        lambda x: phi((np.log(x) - 1) / 0.5),
        (math.exp(1.125), math.expm1(0.25) * math.exp(2.25)),
    ),
    ("exponential", [4], lambda x: -np.expm1(-4 * x), (1 / 4, 1 / 16)),
    ("cauchy", [1, 0.125], lambda x: 0.5 + np.atan((x - 1) * 8) / np.pi, None),
]
DISCRETE = [
    ("bernoulli", [0.3], lambda x: np.clip(0.7 + x, 0, 1), (0.3, 0.21)),
    ("geometric", [0.2], lambda x: 1 - 0.8**x, (5, 20)),
    ("randint", [3, 10], lambda x: (x - 2) / 7, (6, 4)),
]


def check_statistics():
    program = Program(dynamic=True)
    cases = [(case, dtype) for case in CONTINUOUS for dtype in ["f4", "f8"]]
    cases += [(case, dtype) for case in DISCRETE for dtype in ["f2", "u1", "i8"]]
    for (op, parameters, *_), dtype in cases:
        add(program, op, np.zeros((COUNT // 100, 100), dtype), parameters)
    for (case, dtype), values in zip(cases, draw(program), strict=True):
        op, _, cdf, moments = case
        below = (lambda x, cdf=cdf: cdf(x - 1)) if case in DISCRETE else cdf
        check_distribution(values, cdf, below, moments, (op, dtype))


def check_integers():
    """Each type's whole range, and one that a remainder of 64 bits would bias."""
    program, ranges = Program(), []
    for dtype in map(np.dtype, ELEMENTS):
        if dtype.kind == "f":
            last = 2 ** (np.finfo(dtype).nmant + 1)
        else:
            last = 1 if dtype.kind == "b" else np.iinfo(dtype).max
        first = {"f": -last, "i": -last - 1}.get(dtype.kind, 0)
        add(program, "randint", np.zeros(COUNT, dtype), [first, 0], "seed 1 unbounded")
        ranges.append((first, last))
    add(program, "randint", np.zeros(COUNT, np.int64), [-(2**63), 2**62])
    ranges.append((-(2**63), 2**62 - 1))
    for (first, last), values in zip(ranges, draw(program), strict=True):
        size = float(last - first + 1)
        ends = int(values.min()), int(values.max())
        assert (
            ends == (first, last) if size < 300 else first <= ends[0] < ends[1] <= last
        )
        check_distribution(
            values,
            lambda x, first=first, size=size: (x - first + 1) / size,
            lambda x, first=first, size=size: (x - first) / size,
            None,
            (first, last),
        )


def check_edges():
    program = Program(dynamic=True)
    x = np.linspace(1, 2, 3 * COUNT, dtype=np.float32).reshape(COUNT, 3)
    add(program, "dropout", x, [[0, 0.25, 1]])
    add(program, "bernoulli", x > 0, [[0, 0.25, 1]])
    # Nearly half of the values would round to `high`.
    add(program, "uniform", x.astype(np.float16), [1024, [[1025]]])
    add(program, "uniform", x, [[1, 2, 3], np.full((COUNT, 1), 3)])
    add(program, "geometric", np.zeros(100, np.int8), [1e-300])
    add(program, "normal", np.zeros(()), [7, 0])
    add(program, "exponential", np.zeros((0, 3)), [1])
    dropped, coins, narrow, broadcast, long, exact, empty = draw(program)

    scaled = np.where(dropped[:, 1] == 0, 0, x[:, 1] / 0.75)
    want = np.stack([x[:, 0], scaled, 0 * scaled], axis=1)
    compare(dropped, want, 1e-6, 0, "dropout")
    for hits in dropped == 0, coins:
        never, some, always = hits.mean(axis=0)
        assert (never, always) == (0, 1) and abs(some - 0.25) < DISTANCE
    assert (narrow == 1024).all()
    np.testing.assert_allclose(broadcast.mean(axis=0), [2, 2.5, 3], atol=0.02)
    assert (long == 127).all() and exact == 7 and empty.shape == (0, 3)


def check_constants():
    """Static sizes, parameters that fold, and bf16, which NumPy lacks."""
    program, zeros = Program(), np.zeros(COUNT, np.float32)
    like = program.op("empty", [], "", zeros, element="bf16")
    bounds = [program.op("full", [], str(x), np.zeros(())) for x in (128.0, 132.0)]
    values = program.op("uniform", [like, *bounds], "seed 0", zeros, element="bf16")
    program.expect("cast", [values], "", zeros)
    points, counts = np.unique(draw(program), return_counts=True)
    assert points.tolist() == [128, 129, 130, 131]
    np.testing.assert_allclose(counts / COUNT, 0.25, atol=DISTANCE)

    program.expect("dropout", [program.results[0], bounds[0]], "seed 0", zeros)
    assert "'p' to be from 0 to 1" in program.run(status=1)


def check_seeds():
    """The bits are those of `rand`, which creation.py checks, however a seed comes."""
    program = Program(dynamic=True)
    like = np.zeros((5, 1, 7), np.float32)
    operands = [program.argument(x) for x in (like, 0.0, 1.0)]
    for op, standard in [("uniform", "rand"), ("normal", "randn")]:
        program.expect(standard, [], "seed 5", like, dynamic=[False] * 3)
        program.expect(op, operands, "seed 5", like)
        program.expect(op, [*operands, program.index(5)], "seed ?", like)
        program.expect(op, [*operands, program.index(6)], "seed ?", like)
    for standard, written, given, other in np.reshape(program.call(), (2, 4, -1)):
        assert (standard == written).all() and (written == given).all()
        assert (given != other).all()


def check_domain(op, dtype, valid, invalid, says, clauses="seed 0"):
    program = Program(dynamic=True)
    add(program, op, np.zeros((2, 3), dtype), valid, clauses)
    function = Function(program.text())
    like, *given = (value.array for value in program.arguments)
    function(like, *given)
    for parameters in invalid:
        arrays = [np.array(p, g.dtype) for p, g in zip(parameters, given, strict=True)]
        try:
            function(like, *arrays)
        except capi.Error as error:
            assert f"'named.{op}' op needs" in str(error) and says in str(error), error
        else:
            raise AssertionError((op, parameters))


def check_domains():
    check_domain("bernoulli", "?", [[0, 1, 1]], [[[0, 2, 1]], [[0, 1, nan]]], "'p'")
    check_domain("dropout", "f4", [1], [[-0.1], [1.1], [nan]], "'p'")
    check_domain("geometric", "i4", [0.5], [[0], [1], [nan]], "'p'")
    check_domain("exponential", "f4", [inf], [[0], [nan]], "'rate'")
    check_domain("normal", "f4", [0, 0], [[0, -1], [nan, 1], [0, nan]], "'std'")
    check_domain("log_normal", "f4", [0, 1], [[0, 0], [nan, 1], [0, nan]], "'std'")
    check_domain("cauchy", "f4", [0, 1], [[0, 0], [nan, 1], [0, nan]], "'sigma'")
    bad = [[1, 0], [nan, 0], [0, nan], [-inf, 0], [-1e308, 1e308]]
    check_domain("uniform", "f8", [1, 1], bad, "finite in f64")
    check_domain("uniform", "f2", [0, 65504], [[0, 7e4], [-7e4, 0]], "finite in f16")
    bad = [[1, 1], [-1, 5], [0, 257], [0, -(2**63)]]
    check_domain("randint", "u1", [0, 256], bad, "ui8 holds: 0 to 255")
    bad = [[2049, 0], [-2049, 0]]
    check_domain("randint", "f2", [2048, 0], bad, "to 2048", "seed 0 unbounded")


check_statistics()
check_integers()
check_edges()
check_constants()
check_seeds()
check_domains()
