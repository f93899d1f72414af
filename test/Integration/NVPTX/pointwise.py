# RUN: %python %s
# TARGETS: cuda-emulated cuda
"""Pointwise kernels and transposes, around the edges of vectors, blocks and tiles."""

import numpy as np
from Inputs.kernel_checks import Kernel, values

EDGES = [(0, 5), (5, 0), (1, 1), (1, 7), (3, 4), (7, 16), (33, 31), (64, 64), (65, 130)]

CHAIN = """(%x: !MN, %b: !N) -> (!MN, !MN_i1) {
  %s = named.add %x, %b : !MN, !N -> !MN
  %y = named.mul %s, %x : !MN, !MN -> !MN
  %c = named.lt %s, %x : !MN, !MN -> !MN_i1
  return %y, %c : !MN, !MN_i1
}"""
for element in ["f32", "f64", "bf16", "i8"]:
    chain = Kernel(CHAIN, lambda x, b: [(x + b) * x, x + b < x], element)
    chain.dynamic("MN", *EDGES).static("pointwise", M=9, N=48)
chain.static("pointwise", M=9, N=6).static("pointwise", M=1, N=1001)

# One multiprocessor makes a grid of 8,192 blocks the largest.
NEGATE = "(%x: !N) -> !N { %y = named.neg %x : !N -> !N\n return %y : !N }"
negate = Kernel(NEGATE, np.negative, "f64", multiprocessors=1)
negate.dynamic("N", [8192 * 512 + 3]).static("pointwise", 2, N=8192 * 512 + 3)

# Views start at any alignment, and may have gaps.
for start, step in [(1, 1), (4, 1), (2, 3)]:
    Kernel(
        f"""(%x: !MN) -> !MK {{
          %v = named.slice %x N from {start} to 50 step {step} : !MN -> tensor<?x?xf32>
          %r = named.rename %v [M, K] : tensor<?x?xf32> -> !MK
          %y = named.abs %r : !MK -> !MK
          return %y : !MK
        }}""",
        lambda x, start=start, step=step: abs(x[:, start:50:step]),
    ).dynamic("MN", (7, 64), (7, 21))

for op, reference in [("remainder", np.mod), ("floor_divide", np.floor_divide)]:
    divide = Kernel(
        f"(%x: !N, %y: !N) -> !N {{ %r = named.{op} %x, %y : !N, !N -> !N\n return %r : !N }}",
        reference,
        "i32",
    ).dynamic("N", [999], draw=lambda shape, _: values.choice([-7, -1, 2, 9], shape))
    # The first looks for a zero.
    assert divide.compile({}).kernels == ["reduction", "pointwise"]

TRANSPOSE = """(%x: !MN) -> !NM {
  %y = named.align_to %x [N, M] : !MN -> !NM
  return %y : !NM
}"""
for element in ["f32", "f64", "f16", "i1"]:
    transpose = Kernel(TRANSPOSE, np.transpose, element).dynamic("MN", *EDGES)
    transpose.static("transpose", M=128, N=72)
# A tile would be almost empty.
transpose.static("pointwise", M=100, N=3)

Kernel(
    """(%x: !BMN, %y: !NBM, %z: !BNM, %b: !M) -> !NBM {
      %t = named.align_to %x [N, B, M] : !BMN -> !NBM
      %u = named.align_to %z [N, B, M] : !BNM -> !NBM
      %p = named.mul %t, %y : !NBM, !NBM -> !NBM
      %q = named.add %p, %u : !NBM, !NBM -> !NBM
      %r = named.sub %q, %b : !NBM, !M -> !NBM
      return %r : !NBM
    }""",
    lambda x, y, z, b: x.transpose(2, 0, 1) * y + z.transpose(1, 0, 2) - b,
).dynamic("BMN", (3, 65, 33), (1, 8, 200)).static("transpose", B=2, M=36, N=70)
