# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""The error of a scan, a reduction or a matmul does not grow with its length.

Terms are equal, so that rounding errors add up rather than cancel. The expected values
are NumPy's in float64.
"""

import numpy as np

from Support.programs import Program, compare
from Support.targets import TARGET, Function

np.seterr(all="ignore")
# One multiprocessor gives each thread as many terms as a whole GPU gets from far more.
OPTIONS = {} if TARGET == "cpu" else {"multiprocessors": 1}
inf, nan = np.inf, np.nan


def check(op, clauses, arrays, reference, ulps, dynamic=False):
    program = Program(dynamic)
    dtype = arrays[0].dtype
    want = np.asarray(reference(*(a.astype("f8") for a in arrays))).astype(dtype)
    program.expect(op, list(map(program.argument, arrays)), clauses, want)
    (got,) = program.call(**OPTIONS)
    compare(got, want, ulps * np.finfo(dtype).eps, 0, (op, clauses, arrays[0].shape))


def full(*shape, value=0.1, dtype="f4"):
    return np.full(shape, value, dtype)


def spoil(x):
    """Rows with an infinity, with both, with a NaN, and with none of them."""
    x[0, 5] = x[1, 7] = inf
    x[1, -9], x[2, x.shape[1] // 2] = -inf, nan
    return x


# Scans round once.
for op, x, reference in [
    ("cumsum", full(100_001), np.cumsum),
    ("cumprod", full(100_001, value=1.0001), np.cumprod),
    ("logcumsumexp", full(30_001), np.logaddexp.accumulate),
    ("cumsum", full(400_000, dtype="f2"), np.cumsum),
]:
    check(op, "over [0]", [x], reference, 1)
rows = spoil(full(4, 20_003))
check("cumsum", "over [1]", [rows], lambda x: x.cumsum(1), 1, dynamic=True)
check("cumsum", "over [0]", [rows.T.copy()], lambda x: x.cumsum(0), 1, dynamic=True)
# Only the results that are too large overflow.
check("cumsum", "over [0]", [np.float32([3e38, 3e38, -3e38])], np.cumsum, 1)

rows = spoil(full(4, 300_001))
columns = spoil(full(40, 30_000)).T.copy()
for x, axis, dynamic in [(rows, 1, True), (columns, 0, True), (columns, 0, False)]:
    check("sum", f"over [{axis}]", [x], lambda x, a=axis: x.sum(a), 4, dynamic)
check("sum", "", [full(3_000_000)], np.sum, 4)
check("sum", "", [full(300_000, value=1e34)], np.sum, 4)
check("norm", "", [full(1_000_000)], np.linalg.norm, 4)

# After the greatest element, or the mean, is taken off, terms are still equal.
x = full(8_000, 32, value=-1.2)
x[::2] = 1.1
check("var", "over [0] correction 0.0", [x], lambda x: x.var(0), 4)
check("softmax", "over [0]", [x], lambda x: np.exp(x) / np.exp(x).sum(0), 4)

# Squares outside f32's range, a sum outside it, and a spread of a few ulps of the mean.
noise = np.random.default_rng(1).standard_normal((4, 50))
x = (noise * [[1e25], [1e-25], [1e37], [0.1]] + [[0], [0], [1e38], [1e6]]).astype("f4")
for dynamic in [False, True]:
    check("std", "over [1]", [x], lambda x: x.std(1, ddof=1), 1, dynamic)
    check("var", "over [0]", [x.T.copy()], lambda x: x.var(0, ddof=1), 1, dynamic)

check("matmul", "", [full(30_000), full(30_000, 32)], np.matmul, 4)
check("matmul", "", [full(1_000_000), full(1_000_000)], np.matmul, 4, dynamic=True)
# A matmul adds up to about a thousand terms in order.
left = spoil(full(12, 10_007))
for dynamic in [False, True]:
    check("matmul", "", [left, full(10_007, 12)], np.matmul, 150, dynamic)

# One row times a matrix, as in decoding. MKL and OpenBLAS are about 3.5e-7 off here.
random = np.random.default_rng(0)
row, matrix = (random.standard_normal(s, np.float32) for s in [(1, 3072), (3072, 768)])
want = row.astype("f8") @ matrix
program = Program(dynamic=False)
operands = [program.argument(row), program.argument(matrix)]
program.expect("matmul", operands, "", want.astype("f4"))
error = np.linalg.norm(program.call(**OPTIONS)[0] - want) / np.linalg.norm(want)
assert error < 3.5e-7, error

# A sum that is fused with a lookup.
program = Program(dynamic=True)
table, index = full(5, 3), np.arange(100_000) % 5
operands = [program.argument(table), program.argument(index)]
picked = program.op("index_select", operands, "over [0]", table[index])
program.expect("sum", [picked], "over [0]", full(3, value=10_000))
compare(program.call(**OPTIONS)[0], full(3, value=10_000), 4e-7, 0, "index_select")

# One whose body checks its terms runs as plain loops, and starts from its init.
(got,) = Function("""
func.func @main(%x: tensor<?x?xf32>, %start: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.generic {iterator_types = ["parallel", "reduction"],
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>]}
      ins(%x : tensor<?x?xf32>) outs(%start : tensor<?xf32>) {
  ^bb0(%term: f32, %total: f32):
    %is_number = arith.cmpf ord, %term, %term : f32
    cf.assert %is_number, "a term is NaN"
    %next = arith.addf %term, %total : f32
    linalg.yield %next : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}""")(full(2, 100_000), np.float32([0, 5]))
compare(got, np.float32([10_000, 10_005]), 4e-7, 0, "plain loops")
