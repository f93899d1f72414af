# RUN: %python %s
# RUN: %if mpi %{ %mpiexec -n 2 %python %s %}
# RUN: %if mpi %{ %mpiexec -n 3 %python %s %}
# TARGETS: cpu cuda-emulated cuda
"""The values of collectives. Each rank knows the inputs of all, for NumPy's sake."""

import os

import numpy as np

from Support.elements import decode, encode
from Support.programs import ELEMENTS, Program
from Support.targets import Function

RANK, RANKS = int(os.getenv("PMI_RANK", 0)), int(os.getenv("PMI_SIZE", 1))
BY = {"sum": np.add, "prod": np.multiply, "max": np.maximum, "min": np.minimum}
random = np.random.default_rng(0)
np.seterr(all="ignore")


def draw(dtype, *shape):
    """A tensor for each rank."""
    shape = RANKS, *shape
    if np.dtype(dtype).kind == "f":
        return random.normal(size=shape).astype(dtype)
    if dtype == "bool":
        return random.random(shape) < 0.5
    return random.integers(-(2**63), 2**63, shape).astype(dtype)


def combine(parts, by):
    """In the order of the ranks, so that the bits are known."""
    total, *others = parts.astype(np.float32) if parts.dtype == np.float16 else parts
    for other in others:
        total = BY[by](total, other)
    return np.asarray(total).astype(parts.dtype)


for dynamic in (False, True):
    p = Program(dynamic)
    for dtype in ["int16"] if dynamic else ELEMENTS:
        parts = draw(dtype, 2, 11)
        if parts.dtype.kind == "f":
            parts[0, 0, 0] = parts[-1, 0, 1] = np.nan
            parts[-1, 0, 2] = np.inf
        x = p.argument(parts[RANK])
        for by in BY:
            p.expect("all_reduce", [x], f"by {by}", combine(parts, by))
    # The last takes several rounds.
    for shape in [(), (2,), (0, 3), (400_003,)]:
        parts = draw("float32", *shape)
        x = p.argument(parts[RANK])
        p.expect("all_reduce", [x], "by sum", combine(parts, "sum"))

    for dtype, shape, dim in [
        ("float32", (7, 2), 0),
        ("float16", (2, 5, 3), 1),
        ("int64", (3, 1), 1),
        ("bool", (1, 4), -1),
        ("uint8", (0, 2), 0),
        ("float64", (0, 4), 1),
        ("float32", (300, 1001), 1),
    ]:
        whole = draw(dtype, *shape)[0]
        # The short parts come first, where `named.part` would not put them.
        lengths = [a.shape[dim] for a in np.array_split(whole, RANKS, dim)][::-1]
        x = p.argument(np.split(whole, np.cumsum(lengths), dim)[RANK])
        operands, size = [x], shape[dim]
        if dynamic:
            operands, size = [x, p.index(size)], "?"
        p.expect("all_gather", operands, f"over [{dim}] size {size}", whole)
    p.check(ulps=0)

# bf16 is rounded once, and the sign of a zero counts.
SPECIAL = """
!b = tensor<64xbf16>
!z = tensor<2xf32>
func.func @main(%b: !b, %z: !z) -> (!b, !z, !z) {
  %sum = named.all_reduce %b by sum : !b -> !b
  %max = named.all_reduce %z by max : !z -> !z
  %min = named.all_reduce %z by min : !z -> !z
  return %sum, %max, %min : !b, !z, !z
}
"""
parts = encode(draw("float32", 64), "bf16")
zeros = np.float32([[0.0, -0.0], [-0.0, 0.0], [0.0, -0.0]])[:RANKS]
total, largest, least = Function(SPECIAL)(parts[RANK], zeros[RANK])
assert total.tobytes() == encode(decode(parts).sum(0), "bf16").tobytes()
assert (np.signbit(largest) == np.signbit(zeros).all(0)).all()
assert (np.signbit(least) == np.signbit(zeros).any(0)).all()

# Collectives among kernels: of a view with gaps, twice of one value, and in a loop.
MIXED = """
!x = tensor<3x?xf32, #named.dims<N, K>>
!s = tensor<3xf32, #named.dims<N>>
func.func @main(%x: !x) -> (!x, !x, !s, !s, index, index) {
  %n = named.size %x K : !x -> index
  named.join %n program "mixed"
  %start, %length = named.part %n
  %own = named.narrow %x, %start, %length K from ? length ? : !x, index, index -> !x
  %same = named.all_gather %own, %n over [K] size ? : !x, index -> !x
  %square = named.mul %own, %own : !x, !x -> !x
  %partial = named.sum %square over [K] : !x -> !s
  %sum = named.all_reduce %partial by sum : !s -> !s
  %twice = named.add %partial, %partial : !s, !s -> !s
  %squares = named.all_gather %square, %n over [K] size ? : !x, index -> !x
  %shifted = named.add %squares, %same : !x, !x -> !x
  %again = named.all_reduce %partial by sum : !s -> !s
  %doubled = named.all_reduce %twice by sum : !s -> !s
  %once = named.sub %doubled, %again : !s, !s -> !s
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %looped = scf.for %i = %c0 to %n step %c1 iter_args(%t = %sum) -> !s {
    %all = named.all_reduce %t by max : !s -> !s
    %next = named.add %all, %sum : !s, !s -> !s
    scf.yield %next : !s
  }
  return %same, %shifted, %once, %looped, %start, %length
      : !x, !x, !s, !s, index, index
}
"""
for optimize in (True, False):
    mixed = Function(MIXED, optimize=optimize)
    for size in (0, 1, 2, 7):
        x = random.integers(-9, 9, (3, size)).astype(np.float32)
        total = (x * x).sum(1)
        lengths = [len(part) for part in np.array_split(range(size), RANKS)]
        part = sum(lengths[:RANK]), lengths[RANK]
        expected = x, x * x + x, total, total * (size + 1), *part
        for got, want in zip(mixed(x, threads=2), expected, strict=True):
            np.testing.assert_array_equal(got, want)
