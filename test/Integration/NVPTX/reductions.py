# RUN: %python %s
# TARGETS: cuda-emulated cuda
"""Reductions, row ops and scans, with each size of team, and split across blocks."""

import numpy as np
from Inputs.kernel_checks import Kernel, values

# Teams of 1 to 512 threads; rows that fit in registers, that do not, and that are split.
SHAPES = [
    (1, 1),
    (300, 1),
    (70, 3),
    (9, 32),
    (5, 129),
    (3, 1000),
    (2, 9001),
    (1, 70000),
]
SHAPES += [shape[::-1] for shape in SHAPES[1:]]
EMPTY = [(0, 5), (5, 0), (0, 0)]


def unary(op, result, source="MN"):
    return f"""(%x: !{source}) -> !{result} {{
      %y = named.{op} : !{source} -> !{result}
      return %y : !{result}
    }}"""


for element in ["f32", "bf16", "i64"]:
    rows = Kernel(unary("sum %x over [N]", "M"), lambda x: x.sum(1), element)
    rows.dynamic("MN", *SHAPES, *EMPTY).static("reduction", M=40, N=72)
    columns = Kernel(unary("sum %x over [M]", "N"), lambda x: x.sum(0), element)
    columns.dynamic("MN", *SHAPES, *EMPTY).static("reduction", M=40, N=72)
columns.static("reduction", 2, M=5000, N=6).static("pointwise", M=0, N=6)
total = Kernel(unary("sum %x", "_"), np.sum).dynamic("MN", *SHAPES, *EMPTY)
total.static("reduction", 2, M=301, N=999)

# With few multiprocessors, teams are small and each thread has a long loop.
Kernel(unary("sum %x over [N]", "M"), lambda x: x.sum(1), multiprocessors=1).dynamic(
    "MN", (700, 300), (200, 1111)
)
Kernel(
    unary("sum %x over [A, C]", "BD", "ABCD"), lambda x: x.sum((0, 2)), "f64"
).dynamic("ABCD", (3, 5, 7, 9), (40, 1, 50, 2), (2, 3, 0, 4))
Kernel(unary("sum %x over [A, C]", "B", "ABC"), lambda x: x.sum((0, 2))).dynamic(
    "ABC", (3, 5, 7), (400, 2, 130)
).static("reduction", A=5, B=3, C=8)

# Canonicalisation leaves these sums without an addition.
for factor in [-1, 0]:
    Kernel(
        f"""(%x: !N) -> !_ {{
          %k = named.full {factor} : !_
          %p = named.mul %x, %k : !N, !_ -> !N
          %y = named.sum %p : !N -> !_
          return %y : !_
        }}""",
        lambda x, factor=factor: factor * x.sum(),
        "i32",
    ).static("reduction", N=999)

# A gather fuses like any other op, though idle lanes have no valid index.
for combiner, reference in [
    ("addf", lambda picked, start: start + picked.sum(1)),
    ("maxnumf", lambda picked, start: np.fmax(start, picked.max(1, initial=-9))),
]:
    Kernel(
        f"""(%table: !K, %at: !MN_i32, %start: !M) -> !M {{
          %r = linalg.generic {{iterator_types = ["parallel", "reduction"],
              indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>]}}
              ins(%at : !MN_i32) outs(%start : !M) {{
          ^bb0(%from_one: i32, %sofar: f32):
            %one = arith.constant 1 : i32
            %i = arith.subi %from_one, %one : i32
            %j = arith.index_cast %i : i32 to index
            %e = tensor.extract %table[%j] : !K
            %next = arith.{combiner} %e, %sofar : f32
            linalg.yield %next : f32
          }} -> !M
          return %r : !M
        }}""",
        lambda table, at, start, reference=reference: reference(
            table[at.astype(int) - 1], start
        ),
    ).dynamic(
        "KMN",
        (5, 3, 77),
        (5, 2, 30_001),
        (0, 4, 0),
        draw=lambda shape, e: values.integers(1, 6, shape) - 3 * (e == "f32"),
    )


def with_nans(shape, element):
    x = values.integers(-3, 4, shape).astype(np.float64)
    return np.where(values.random(shape) < 1 / max(shape), np.nan, x)


# The first of equal values wins, and so does the first NaN.
for op, axis, element in [("max", 1, "f32"), ("min", 0, "f16"), ("max", 0, "i8")]:
    over, kept = ("N", "M") if axis else ("M", "N")
    extremum = Kernel(
        f"""(%x: !MN) -> (!{kept}, !{kept}_i64) {{
          %v, %i = named.{op} %x over [{over}] : !MN -> !{kept}, !{kept}_i64
          return %v, %i : !{kept}, !{kept}_i64
        }}""",
        lambda x, op=op, axis=axis: [
            getattr(x, op)(axis),
            getattr(x, f"arg{op}")(axis),
        ],
        element,
    )
    draw = {} if element == "i8" else {"draw": with_nans}
    extremum.dynamic("MN", *SHAPES, **draw).static("reduction", M=24, N=40, **draw)


def softmax(x, axis):
    powers = np.exp(x - x.max(axis, keepdims=True, initial=-np.inf))
    return powers / powers.sum(axis, keepdims=True)


for over, axis, element, tolerance in [
    ("N", 1, "f32", 1e-6),
    ("M", 0, "f32", 1e-6),
    ("N", 1, "bf16", 2.0**-7),
]:
    kernel = Kernel(
        unary(f"softmax %x over [{over}]", "MN"),
        lambda x, axis=axis: softmax(x, axis),
        element,
        tolerance,
    )
    kernel.dynamic("MN", *SHAPES, *EMPTY).static("rows", M=33, N=200)
kernel.static("rows", 3, M=2, N=100_000).static("rows", M=3, N=20_001 // 3)

LAYER_NORM = """(%x: !MN, %r: !MN, %w: !N, %b: !N) -> (!MN, !MN, !M) {
  %s = named.add %x, %r : !MN, !MN -> !MN
  %mean = named.mean %s over [N] : !MN -> !M
  %var = named.var %s over [N] correction 0.0 : !MN -> !M
  %epsilon = named.full 1.0e-5 : !_
  %safe = named.add %var, %epsilon : !M, !_ -> !M
  %scale = named.rsqrt %safe : !M -> !M
  %m = named.align_to %mean [M, N] : !M -> tensor<?x1xf32>
  %k = named.align_to %scale [M, N] : !M -> tensor<?x1xf32>
  %centred = named.sub %s, %m : !MN, tensor<?x1xf32> -> !MN
  %unit = named.mul %centred, %k : !MN, tensor<?x1xf32> -> !MN
  %scaled = named.mul %unit, %w : !MN, !N -> !MN
  %y = named.add %scaled, %b : !MN, !N -> !MN
  return %y, %s, %scale : !MN, !MN, !M
}"""


def layer_norm(x, r, w, b):
    s = x + r
    scale = 1 / np.sqrt(s.var(1) + 1e-5)
    return [(s - s.mean(1)[:, None]) * scale[:, None] * w + b, s, scale]


norm = Kernel(LAYER_NORM, layer_norm, tolerance=1e-5).dynamic("MN", *SHAPES[3:8])
assert norm.compile({}).kernels == ["rows or rows"]
Kernel(LAYER_NORM.replace("?x1", "12x1"), layer_norm, tolerance=1e-5).static(
    "rows", M=12, N=768
)

for over, axis, element in [("N", 1, "f32"), ("M", 0, "i64"), ("N", 1, "f16")]:
    scan = Kernel(
        unary(f"cumsum %x over [{over}]", "MN"),
        lambda x, axis=axis: x.cumsum(axis),
        element,
    )
    scan.dynamic("MN", *SHAPES, *EMPTY).static("scan", M=20, N=100)
line = Kernel(unary("cumsum %x over [N]", "N", "N"), np.cumsum)
line.dynamic("N", [0], [1], [33], [70_001]).static("scan", 2, N=70_000)
logs = Kernel(
    unary("logcumsumexp %x over [N]", "N", "N"), np.logaddexp.accumulate, tolerance=1e-5
)
logs.static("scan", 2, N=70_000)
