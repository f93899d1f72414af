# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Reductions, scans and softmax against NumPy in f64."""

import warnings

import numpy as np

from Support.programs import Program

np.seterr(all="ignore")
warnings.simplefilter("ignore", RuntimeWarning)
rng = np.random.default_rng(0)


def log_sum_exp(a, axis, keepdims):
    return np.logaddexp.reduce(a, axis, keepdims=keepdims, initial=-np.inf)


def flat_argument(function, a, axes, keepdims):
    """The row-major index, over `axes`, that argmax or argmin finds."""
    moved = np.moveaxis(a, axes, range(-len(axes), 0))
    kept = moved.shape[: a.ndim - len(axes)]
    index = function(moved.reshape(*kept, -1), -1)
    return np.expand_dims(index, axes) if keepdims else index


def check(a, dynamic, overs):
    program = Program(dynamic)
    x = program.argument(a, "NCW"[: a.ndim])
    is_float = a.dtype.kind == "f"
    wide = a.astype(np.float64) if is_float else a

    def expect(name, clauses, values, *indices):
        program.expect(name, [x], clauses, np.asarray(values).astype(a.dtype), *indices)

    for over, axes, keep in overs:
        clauses = f"{over} {'keepdim' if keep else ''}"
        if a.dtype.kind != "b":
            expect("sum", clauses, wide.sum(axes, keepdims=keep))
            expect("prod", clauses, wide.prod(axes, keepdims=keep))
        if a.size:
            for name, find in [("max", np.argmax), ("min", np.argmin)]:
                values = getattr(np, name)(a, axes, keepdims=keep)
                expect(name, clauses, values)
                expect(name, clauses, values, flat_argument(find, a, axes, keep))
        if is_float:
            expect("mean", clauses, wide.mean(axes, keepdims=keep))
            expect("var", clauses, wide.var(axes, ddof=1, keepdims=keep))
            expect("std", clauses + " correction 0", wide.std(axes, keepdims=keep))
            expect("logsumexp", clauses, log_sum_exp(wide, axes, keep))
        if is_float and over:
            shifted = wide - wide.max(axes, keepdims=True, initial=-np.inf)
            logs = shifted - np.log(np.exp(shifted).sum(axes, keepdims=True))
            expect("softmax", over, np.exp(logs))
            expect("log_softmax", over, logs)
        if a.dtype.kind != "b" and len(axes) == 1:
            expect("cumsum", over, wide.cumsum(axes[0]))
    program.check(absolute=16)


LAST, FIRST = ("over [W]", (2,), False), ("over [N]", (0,), True)
OVERS = [LAST, FIRST, ("over [W, 0]", (0, 2), False), ("", (0, 1, 2), True)]

check(rng.uniform(-1.5, 1.5, (3, 4, 37)).astype(np.float32), True, OVERS)
check(rng.uniform(-1.5, 1.5, (5, 1, 3)), False, [*OVERS[2:], ("over [C]", (1,), False)])
check(rng.uniform(0.9, 1.1, (2, 2, 3000)).astype(np.float16), False, [LAST])
check(np.zeros((2, 3, 0), np.float32), False, [LAST, FIRST])
check(np.zeros((2, 3, 0), np.float32), True, [LAST])

special = rng.uniform(-1, 1, (4, 1, 9)).astype(np.float32)
special[0, 0, [2, 6]] = np.nan
special[1, 0, 3] = np.inf
special[2, 0, :] = -np.inf
special[3, 0, :4] = -np.inf
check(special, False, [LAST])

norms = Program(dynamic=True)
x = norms.argument(np.concatenate([special, [[range(-4, 5)]]], dtype=np.float32), "NCW")
norms.expect("nansum", [x], "over [W]", np.nansum(x.array, 2))
for p in [2, 0, 1, -1.5, np.inf, -np.inf]:
    norms.expect("norm", [x], f"over [W] p {p}", np.linalg.norm(x.array, p, 2))
norms.check(absolute=16)

# Small ranges make ties, and the products wrap around.
check(rng.integers(250, 256, (3, 2, 40)).astype(np.uint8), True, [LAST, FIRST])
check(rng.integers(-3, 4, (3, 2, 40)).astype(np.int32), False, [LAST, OVERS[3]])
check(rng.integers(0, 2, (3, 2, 5)).astype(bool), False, [LAST, FIRST])

scalars = Program()
value = np.array(1.5, np.float32)
scalar = scalars.argument(value)
for op in ["sum", "prod", "mean", "max", "logsumexp", "cumsum"]:
    scalars.expect(op, [scalar], "over [0]", value)
scalars.expect("softmax", [scalar], "over [-1]", np.float32(1))
# A softmax that did not shift by the maximum would overflow here.
large = scalars.argument(np.array([1000, 1000], np.float32))
scalars.expect("softmax", [large], "over [0]", np.array([0.5, 0.5], np.float32))
scalars.check()
