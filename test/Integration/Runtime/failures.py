# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""A failure at any depth comes back as a message, with nothing left allocated."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.testing import assert_array_equal

from Support import capi
from Support.targets import TARGET, each_order

PROGRAM = """
!v = tensor<?xi64>
#id = affine_map<(i) -> (i)>

func.func private @inner(%x: !v, %i: index, %bad: index) -> !v attributes {no_inline} {
  %y = arith.addi %x, %x : !v
  %ok = arith.cmpi ne, %i, %bad : index
  cf.assert %ok, "step is 100%s bad %n" loc("user.mlir":3:4)
  return %y : !v
}
func.func private @outer(%x: !v, %bad: index) -> !v attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %r = scf.for %i = %c0 to %c4 step %c1 iter_args(%t = %x) -> !v {
    %u = func.call @inner(%t, %i, %bad) : (!v, index, index) -> !v
    scf.yield %u : !v
  }
  return %r : !v
}
func.func @nested(%x: !v, %bad: index) -> !v {
  %y = arith.addi %x, %x : !v
  %z = func.call @outer(%y, %bad) : (!v, index) -> !v
  %r = arith.addi %y, %z : !v
  return %r : !v
}

func.func @constant_first(%n: i32) {
  %c = arith.constant -5 : i32
  %ok = arith.cmpi sge, %c, %n : i32
  cf.assert %ok, "order" loc("user.mlir":1:2)
  return
}

func.func @always() {
  %a = arith.constant 2 : index
  %b = arith.constant 3 : index
  %ok = arith.cmpi eq, %a, %b : index
  cf.assert %ok, "folded" loc("user.mlir":1:2)
  return
}

func.func @in_linalg(%x: !v) -> !v {
  %r = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%x : !v) {
  ^bb0(%e: i64):
    %zero = arith.constant 0 : i64
    %ok = arith.cmpi sge, %e, %zero : i64
    cf.assert %ok, "negative" loc("user.mlir":5:6)
    linalg.yield %e : i64
  } -> !v
  return %r : !v
}

func.func @in_forall(%flags: tensor<64xi1>) {
  scf.forall (%i) in (64) {
    %ok = tensor.extract %flags[%i] : tensor<64xi1>
    cf.assert %ok, "flag" loc("user.mlir":7:8)
  }
  return
}

func.func @allocate(%x: !v, %m: index, %n: index) -> (!v, tensor<?x?xf32>) {
  %y = arith.addi %x, %x : !v
  %e = tensor.empty(%m, %n) : tensor<?x?xf32> loc("user.mlir":9:1)
  return %y, %e : !v, tensor<?x?xf32>
}

func.func @forever(%x: !v) -> !v {
  %y = arith.addi %x, %x : !v
  %r = func.call @forever(%y) : (!v) -> !v loc("user.mlir":2:2)
  return %r : !v
}

func.func @divide(%x: !v, %y: !v) -> (!v, !v) {
  %q = arith.divsi %x, %y : !v loc("user.mlir":4:4)
  %r = arith.remsi %x, %y : !v loc("user.mlir":4:4)
  return %q, %r : !v, !v
}
"""


def failure(function, *arguments):
    try:
        function(*arguments, threads=2)
    except capi.Error as error:
        # What follows gives a device's free memory.
        return str(error).partition(" on the device, ")[0]
    raise AssertionError("the call succeeded")


def count_live_buffers():
    return capi.count_live_buffers() + capi.Target().count_device_buffers()


x = np.arange(50_000)
OVERFLOW = (
    "user.mlir:9:1: failed allocation: a size is negative, or their product overflows"
)
CASES = [
    ("nested", [x, 2], "user.mlir:3:4: step is 100%s bad %n (2 vs 2)"),
    ("constant_first", [np.int32(7)], "user.mlir:1:2: order (-5 vs 7)"),
    ("always", [], "user.mlir:1:2: folded (2 vs 3)"),
    ("in_linalg", [np.append(x, -9)], "user.mlir:5:6: negative (-9 vs 0)"),
    ("in_forall", [np.arange(64) != 60], "user.mlir:7:8: flag"),
    (
        "allocate",
        [x, 2**25, 2**25],
        f"user.mlir:9:1: failed allocation of {2**52} bytes: out of memory",
    ),
    ("allocate", [x, 2**32, 2**32], OVERFLOW),
    ("allocate", [x, 2**31, 2**31], OVERFLOW),
    ("allocate", [x, -2, -2], OVERFLOW),
    ("allocate", [x, 0, -1], OVERFLOW),
    ("forever", [x[:1]], "user.mlir:2:2: calls are nested too deeply for the stack"),
    ("divide", [x, x[::-1]], "user.mlir:4:4: integer division by zero"),
    ("nested", [x], "<program>:21:1: 'nested' takes 2 argument(s), but got 1"),
    (
        "nested",
        [x, 1.0],
        "<program>:21:1: argument #1 has dtype f64, but index expects i64",
    ),
]
for optimize in (False, True):
    functions = {
        entry: capi.Function(PROGRAM, entry, optimize)
        for entry in {case[0] for case in CASES}
    }
    for entry, arguments, expected in CASES:
        for _ in each_order():
            message = failure(functions[entry], *arguments)
            assert message == expected, message
            assert count_live_buffers() == 0, entry

    # The one quotient that does not fit wraps, where the processor would trap.
    assert_array_equal(
        functions["divide"]([-(2**63), 7], [-1, -2]), [[-(2**63), -3], [0, 1]]
    )


def call_repeatedly(seed):
    """Each thread must see its own results and errors."""
    for _ in range(10 if TARGET == "cuda-emulated" else 200):
        assert_array_equal(
            functions["nested"](x + seed, 9, threads=2)[0], 34 * (x + seed)
        )
        assert failure(functions["nested"], x, seed).endswith(f"({seed} vs {seed})")
    assert "nested too deeply" in failure(functions["forever"], x[:1])


threading.stack_size(512 << 10)
with ThreadPoolExecutor(4) as pool:
    list(pool.map(call_repeatedly, range(4)))
assert count_live_buffers() == 0
assert capi.count_forgotten_buffers() == 0
