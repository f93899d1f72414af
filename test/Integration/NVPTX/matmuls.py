# RUN: %python %s
# TARGETS: cuda-emulated cuda
"""Matmuls in each layout, element type and tiling, around the edges of tiles.

With one multiprocessor, small sizes already get the large tiles.
"""

import numpy as np
from Inputs.kernel_checks import Kernel, values

# M, K, N: skinny, small, split along k, and large; aligned to 16 bytes and not.
SHAPES = [(0, 8, 8), (24, 0, 24), (1, 40, 72), (72, 40, 2), (5, 9, 7), (17, 1, 19)]
SHAPES += [(64, 32, 64), (72, 136, 40), (65, 33, 67), (24, 1100, 16)]
LARGE = [(136, 264, 264), (129, 257, 131)]


def contract(left, right, result, over="K", element="f32", **options):
    """The result's dims are the left's, then the right's."""
    equation = f"{left},{right}->{result}"
    return Kernel(
        f"""(%a: !{left}, %b: !{right}) -> !{result} {{
          %c = named.contract %a, %b over [{", ".join(over)}] : !{left}, !{right} -> !{result}
          return %c : !{result}
        }}""",
        lambda a, b: np.einsum(equation, a, b, optimize=True),
        element,
        **options,
    )


LAYOUTS = [("MK", "KN"), ("MK", "NK"), ("KM", "KN"), ("KM", "NK")]
for index, (left, right) in enumerate(LAYOUTS):
    chip = ["sm_90", "sm_80"][index % 2]
    for element, tf32 in [("f32", False), ("bf16", False), ("f32", True)]:
        if index in (0, 3) or element == "bf16":
            options = {"chip": chip, "tf32": tf32, "multiprocessors": 1}
            matmul = contract(left, right, "MN", element=element, **options)
            matmul.dynamic("MKN", *SHAPES, *LARGE)

for element, tf32, chip, kernel, sizes in [
    ("f32", False, "sm_90", "matmul_128x128x16", (128, 256, 256)),
    ("f32", False, "sm_90", "matmul_128x128x16", (130, 20, 100)),
    ("f32", True, "sm_90", "mma_128x128x16", (100, 36, 128)),
    ("f16", False, "sm_90", "mma_128x256x64 or mma_128x128x32", (128, 256, 256)),
    ("f16", False, "sm_86", "mma_128x128x32", (128, 256, 256)),
    ("bf16", False, "sm_80", "mma_64x64x64", (30, 50, 34)),
    ("f64", False, "sm_90", "matmul_128x64x8", (129, 17, 66)),
    ("i32", False, "sm_90", "matmul_64x64x16", (20, 30, 40)),
    ("i8", False, "sm_90", "matmul_64x64x16", (70, 9, 130)),
    ("f32", False, "sm_90", "reduction", (2, 100, 300)),
]:
    options = {"chip": chip, "tf32": tf32, "multiprocessors": 1}
    matmul = contract("MK", "KN", "MN", element=element, **options)
    matmul.static(kernel, **dict(zip("MKN", sizes, strict=True)))

contract("MK", "NK", "MN").static("matmul_64x64x16", 2, M=20, K=2100, N=30)
contract("MK", "KN", "MN", element="f16").static("mma_64x64x64", 2, M=16, K=1536, N=16)

# More rows of tiles than one group of blocks has, and several loops in each role.
contract("MK", "KN", "MN").static("matmul_64x64x16", M=64 * 9 + 1, K=3, N=130)
contract("BMK", "BKN", "BMN", element="f16").dynamic(
    "BMKN", (3, 20, 24, 16), (0, 9, 9, 9)
)
contract("MKL", "LNK", "MN", over="KL").dynamic(
    "MKLN", (20, 9, 3, 30), (20, 9, 0, 30), (20, 40, 30, 30)
)
contract("PKM", "QKN", "PMQN").static("matmul_64x64x16", P=2, K=5, M=20, Q=3, N=12)


def near_one(shape, element):
    return 1 + values.integers(0, 2**12, shape) * 2.0**-14


def to_tf32(x):
    """Keeps 10 bits after the point of a number in [1, 2), with ties away from zero."""
    return np.floor(x * 2**10 + 0.5) / 2**10


# An identity matrix shows the operand as the multiplier saw it.
for tf32 in [False, True]:
    matmul = contract("MK", "KN", "MN", tf32=tf32)
    x = near_one((32, 32), "f32").astype(np.float32)
    (y,) = matmul.compile(dict.fromkeys("MKN", 32))(x, np.eye(32, dtype=np.float32))
    np.testing.assert_array_equal(y, to_tf32(x) if tf32 else x)

DENSE = """(%x: !BMK, %w: !KN, %b: !N, %r: !BMN) -> (!BMN, !BMN_i1) {
  %p = named.matmul %x, %w : !BMK, !KN -> !BMN
  %q = named.add %p, %b : !BMN, !N -> !BMN
  %a = named.relu %q : !BMN -> !BMN
  %y = named.sub %a, %r : !BMN, !BMN -> !BMN
  %c = named.gt %q, %r : !BMN, !BMN -> !BMN_i1
  return %y, %c : !BMN, !BMN_i1
}"""
for element, kernel in [("f32", "matmul_64x64x16"), ("f16", "mma_64x64x64")]:
    Kernel(
        DENSE,
        lambda x, w, b, r: [np.maximum(x @ w + b, 0) - r, x @ w + b > r],
        element,
    ).dynamic("BMKN", (2, 33, 16, 24), (1, 1, 9, 7), (1, 20, 1024, 21)).static(
        kernel, B=3, M=10, K=24, N=40
    )

# Any body can be tiled, but then the zeros past the end of k must not count.
for p, reference in [
    ("2.0", lambda gaps: np.sqrt((gaps**2).sum(2))),
    ("inf", lambda gaps: gaps.max(2)),
]:
    Kernel(
        f"""(%a: !MK, %b: !NK) -> !MN {{
          %d = named.cdist %a, %b p {p} by_differences : !MK, !NK -> !MN
          return %d : !MN
        }}""",
        lambda a, b, reference=reference: reference(abs(a[:, None] - b)),
    ).static("matmul_64x64x16", M=70, K=13, N=20)
Kernel(
    """(%a: !MK, %b: !KN, %c: !MN) -> !MN {
      %r = linalg.generic {
          indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>,
                           affine_map<(m, n, k) -> (m, n)>],
          iterator_types = ["parallel", "parallel", "reduction"]}
          ins(%a, %b : !MK, !KN) outs(%c : !MN) {
      ^bb0(%x: f32, %y: f32, %best: f32):
        %path = arith.addf %x, %y : f32
        %shortest = arith.minimumf %best, %path : f32
        linalg.yield %shortest : f32
      } -> !MN
      return %r : !MN
    }""",
    lambda a, b, c: np.minimum(c, (a[:, :, None] + b).min(1)),
).dynamic(
    "MKN", (20, 13, 30), (20, 1030, 9), draw=lambda s, _: values.integers(1, 99, s)
)
