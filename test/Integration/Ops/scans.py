# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Scans other than `cumsum`, and `any` and `all`, against NumPy."""

import numpy as np

from Support.programs import Program

np.seterr(all="ignore")
rng = np.random.default_rng(0)


def running_indices(line, wins):
    """The last element that ties or wins, or is NaN, takes over."""
    best, indices = 0, []
    for index, value in enumerate(line):
        if value != value or wins(value, line[best]):
            best = index
        indices.append(best)
    return np.array(indices, np.int64)


def check(a, dynamic, axis):
    program = Program(dynamic)
    x, over = program.argument(a, "NCW"[: a.ndim]), f"over [{axis}]"
    wide = a.astype(np.float64) if a.dtype.kind == "f" else a
    if a.dtype.kind != "b":
        program.expect("cumprod", [x], over, wide.cumprod(axis).astype(a.dtype))
    if a.dtype.kind == "f":
        logs = np.logaddexp.accumulate(wide, axis)
        program.expect("logcumsumexp", [x], over, logs.astype(a.dtype))
    for name, keep, wins in [
        ("cummax", np.maximum, np.greater_equal),
        ("cummin", np.minimum, np.less_equal),
    ]:
        indices = np.apply_along_axis(running_indices, axis, a, wins)
        program.expect(name, [x], over, keep.accumulate(a, axis), indices)
    program.expect("any", [x], over, a.any(axis))
    program.expect("all", [x], "keepdim", a.all(keepdims=True))
    program.check(ulps=64, absolute=16)


inf, nan = np.inf, np.nan
special = [
    [1, nan, 0, nan, 2, 0],
    [-inf, -inf, 3, inf, inf, 1],
    [1000, 1000, -1000, 2, 2, 1001],
    [0, -0.0, 0, 0, -0.0, 0],
]
check(np.array(special, np.float32), True, 1)
check(rng.uniform(0.9, 1.1, 700), False, 0)
check(rng.uniform(-2, 2, (5, 1, 3)).astype(np.float16), False, 0)
check(rng.integers(125, 131, (2, 40, 3), np.uint8), True, 1)
check(rng.integers(0, 2, (3, 4)).astype(bool), False, -1)
check(np.zeros((2, 0), np.int32), True, 1)

scalars = Program()
value = np.array(1.5, np.float32)
scalar = scalars.argument(value)
scalars.expect("logcumsumexp", [scalar], "over [0]", value)
scalars.expect("cummax", [scalar], "over [0]", value, np.int64(0))
scalars.expect("cummin", [scalar], "over [-1]", value)
scalars.expect("any", [scalar], "", True)
scalars.check()
