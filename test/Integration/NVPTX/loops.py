# RUN: %python %s
# TARGETS: cuda-emulated cuda
"""What has no kernel of its own still runs, and says so if that is slow."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from Support import capi
from Support.targets import Function

HEADER = """
!v = tensor<?xf32>
!m = tensor<?x?xf32>
#id = affine_map<(i) -> (i)>
"""


def check(text, inputs, expected, kernels, warning=None):
    for optimize in [True, False]:
        function = Function(HEADER + text, optimize=optimize, remarks=True)
        for got, want in zip(function(*inputs), expected, strict=True):
            assert_allclose(got, want, 1e-6)
        if optimize:
            said = function.diagnostics
            assert said.count("runs as kernel loops") == kernels, said
            assert warning in said if warning else "warning" not in said, said


x = np.arange(300, dtype=np.float32) % 7
m = x.reshape(20, 15)

# A gather, from an argument and from a constant, and a call in the body.
check(
    """func.func private @"odd name"(%x: f32) -> f32 attributes {no_inline} {
      %y = math.sqrt %x : f32
      return %y : f32
    }
    func.func @main(%x: !v, %at: tensor<?xi64>) -> !v {
      %table = arith.constant dense<[5.0, 6.0, 8.0]> : tensor<3xf32>
      %r = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
          ins(%at : tensor<?xi64>) outs(%x : !v) {
      ^bb0(%i: i64, %old: f32):
        %j = arith.index_cast %i : i64 to index
        %three = arith.constant 3 : index
        %k = arith.remui %j, %three : index
        %a = tensor.extract %x[%j] : !v
        %b = tensor.extract %table[%k] : tensor<3xf32>
        %c = func.call @"odd name"(%a) : (f32) -> f32
        %s = arith.addf %b, %c : f32
        linalg.yield %s : f32
      } -> !v
      return %r : !v
    }""",
    [x, np.arange(300)[::-1]],
    [np.float32([5, 6, 8])[np.arange(300)[::-1] % 3] + np.sqrt(x[::-1])],
    kernels=1,
)

# The merges of a sort are loops, even for one short row. The scan after them has a
# result of the same shape as theirs, and must not share their buffer.
for shape, kept, rows in [("5x", "", x[[1, 2, 8, 3, 4]]), ("?x?x", "?x", m)]:
    results = f"tensor<{kept}f32>, tensor<{kept}i64>"
    check(
        f"""func.func @main(%x: tensor<{shape}f32>) -> ({results}) {{
          %v, %i = named.mode %x over [-1] : tensor<{shape}f32> -> {results}
          return %v, %i : {results}
        }}""",
        [rows],
        # The first element of each row is its commonest.
        [rows[..., 0], 14 if kept else 2],
        kernels=2,
    )

# A reduction that must keep its order has a thread for each result.
HORNER = """
func.func @main(%x: !m, %start: tensor<KEPTf32>) -> tensor<KEPTf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (LOOP)>],
                       iterator_types = ["reduction", "KIND"]}
      ins(%x : !m) outs(%start : tensor<KEPTf32>) {
  ^bb0(%e: f32, %sofar: f32):
    %half = arith.constant 0.5 : f32
    %h = arith.mulf %sofar, %half : f32
    %s = arith.addf %h, %e : f32
    linalg.yield %s : f32
  } -> tensor<KEPTf32>
  return %r : tensor<KEPTf32>
}"""
check(
    HORNER.replace("KEPT", "?x").replace("LOOP", "j").replace("KIND", "parallel"),
    [m, np.zeros(15, np.float32)],
    [np.polyval(m, 0.5)],
    kernels=1,
    warning="each result of this op is computed on one thread",
)
check(
    HORNER.replace("KEPT", "").replace("LOOP", "").replace("KIND", "reduction"),
    [m, np.float32(0)],
    [np.polyval(x, 0.5)],
    kernels=1,
    warning="runs on one thread of the GPU, because its reduction must keep its order",
)

# Users' own extrema: NaN is passed over, and with `oge` the last of equals wins.
y = np.where(np.arange(3000) % 11 == 0, np.nan, np.arange(3000) % 7).astype(np.float32)
for predicate, position in [("ogt", 6), ("oge", 2995)]:
    check(
        f"""func.func @main(%x: !v) -> (tensor<f32>, tensor<index>) {{
          %low = arith.constant dense<-1.0> : tensor<f32>
          %none = arith.constant dense<-1> : tensor<index>
          %r:2 = linalg.generic {{iterator_types = ["reduction"],
              indexing_maps = [#id, affine_map<(i) -> ()>, affine_map<(i) -> ()>]}}
              ins(%x : !v) outs(%low, %none : tensor<f32>, tensor<index>) {{
          ^bb0(%e: f32, %best: f32, %at: index):
            %i = linalg.index 0 : index
            %wins = arith.cmpf {predicate}, %e, %best : f32
            %b = arith.select %wins, %e, %best : f32
            %a = arith.select %wins, %i, %at : index
            linalg.yield %b, %a : f32, index
          }} -> (tensor<f32>, tensor<index>)
          return %r#0, %r#1 : tensor<f32>, tensor<index>
        }}""",
        [y],
        [6, position],
        kernels=0,
    )

check(
    """func.func @main(%x: !v) -> f32 {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = tensor.dim %x, %c0 : !v
      %zero = arith.constant 0.0 : f32
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> f32 {
        %e = tensor.extract %x[%i] : !v
        %s = arith.addf %sum, %e : f32
        scf.yield %s : f32
      }
      return %r : f32
    }""",
    [x],
    [x.sum()],
    kernels=0,
    warning="this loop runs on the host, which moves one element at a time",
)

check(
    """func.func @main(%x: tensor<20x15xf32>) -> tensor<20x15xf32> {
      %r = scf.forall (%i) in (20) shared_outs(%o = %x) -> tensor<20x15xf32> {
        %row = tensor.extract_slice %x[%i, 0] [1, 15] [1, 1] : tensor<20x15xf32> to tensor<15xf32>
        %y = named.exp %row : tensor<15xf32> -> tensor<15xf32>
        scf.forall.in_parallel {
          tensor.parallel_insert_slice %y into %o[%i, 0] [1, 15] [1, 1] : tensor<15xf32> into tensor<20x15xf32>
        }
      }
      return %r : tensor<20x15xf32>
    }""",
    [m],
    [np.exp(m)],
    kernels=0,
    warning="the iterations of this parallel loop run one after another",
)

# This loop would never end on the zeros that idle lanes load.
check(
    """func.func @main(%x: tensor<?xindex>) -> tensor<?xindex> {
      %r = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]}
          outs(%x : tensor<?xindex>) {
      ^bb0(%step: index):
        %c0 = arith.constant 0 : index
        %c9 = arith.constant 9 : index
        %last = scf.for %i = %c0 to %c9 step %step iter_args(%mix = %c0) -> index {
          %next = arith.xori %mix, %i : index
          scf.yield %next : index
        }
        linalg.yield %last : index
      } -> tensor<?xindex>
      return %r : tensor<?xindex>
    }""",
    [np.int64([3, 4, 9])],
    [[3 ^ 6, 4 ^ 8, 0]],
    kernels=1,
)

# Reading one value between launches is how a loop ends, and draws no warning.
check(
    """func.func @main(%x: !v) -> !v {
      %c1 = arith.constant 1 : index
      %limit = arith.constant 100.0 : f32
      %r = scf.while (%t = %x) : (!v) -> !v {
        %e = tensor.extract %t[%c1] : !v
        %more = arith.cmpf olt, %e, %limit : f32
        scf.condition(%more) %t : !v
      } do {
      ^bb0(%t: !v):
        %u = arith.addf %t, %t : !v
        scf.yield %u : !v
      }
      return %r : !v
    }""",
    [x],
    [128 * x],
    kernels=0,
)

check(
    """func.func @main(%x: !v, %rows: index, %columns: index) -> !m {
      %c1 = arith.constant 1 : index
      %zero = arith.constant 0.0 : f32
      %v = vector.transfer_read %x[%c1], %zero : !v, vector<8xf32>
      %w = arith.mulf %v, %v : vector<8xf32>
      %y = vector.transfer_write %w, %x[%c1] : vector<8xf32>, !v
      %shape = tensor.from_elements %rows, %columns : tensor<2xindex>
      %r = tensor.reshape %y(%shape) : (!v, tensor<2xindex>) -> !m
      return %r : !m
    }""",
    [x, np.int64(20), np.int64(15)],
    [np.concatenate([x[:1], x[1:9] ** 2, x[9:]]).reshape(20, 15)],
    kernels=2,
    warning="runs on one thread of the GPU, and the host waits for it",
)

# Of several checks in one kernel, the one that failed is reported.
function = Function(
    HEADER
    + """func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {
      %r = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]}
          outs(%x : tensor<?xi32>) {
      ^bb0(%e: i32):
        %c = arith.constant 60 : i32
        %ok = arith.cmpi slt, %e, %c : i32
        cf.assert %ok, "too large" loc("user.mlir":1:2)
        %q = arith.divsi %c, %e : i32 loc("user.mlir":3:4)
        linalg.yield %q : i32
      } -> tensor<?xi32>
      return %r : tensor<?xi32>
    }"""
)
for bad, message in [
    (0, "3:4: integer division by zero"),
    (77, "1:2: too large (77 vs 60)"),
]:
    try:
        function(np.int32([1] * 200 + [bad] * 3))
    except capi.Error as error:
        assert str(error) == f"user.mlir:{message}", error
    else:
        raise AssertionError("the call succeeded")
assert_array_equal(function(np.int32([7, -7]))[0], [8, -8])
