# TARGETS: cpu cuda-emulated cuda
# RUN: env NAMED_GUARD_PAGES=after %python %s
"""Tensors through calls, branches and loops, and who owns the results."""

import itertools

import numpy as np
from numpy.testing import assert_array_equal

from Support import capi
from Support.targets import Function

PROGRAM = """
!v = tensor<?xf32>
!m = tensor<?x?xf32>

func.func @aliases(%x: !v) -> (!v, !v, !v, !v, tensor<2xf32>, tensor<2xf32>, tensor<?x1xf32>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : !v
  %sum = arith.addf %x, %x : !v
  %table = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %column = tensor.expand_shape %sum [[0, 1]] output_shape [%n, 1] : !v into tensor<?x1xf32>
  return %x, %x, %sum, %sum, %table, %table, %column
    : !v, !v, !v, !v, tensor<2xf32>, tensor<2xf32>, tensor<?x1xf32>
}

func.func private @stamp(%x: !v) -> !v attributes {no_inline} {
  %c0 = arith.constant 0 : index
  %seven = arith.constant 7.0 : f32
  %y = tensor.insert %seven into %x[%c0] : !v
  return %y : !v
}
func.func @overwrite(%x: !v, %y: !v) -> (!v, !v) {
  %a = func.call @stamp(%x) : (!v) -> !v
  %b = linalg.add ins(%y, %y : !v, !v) outs(%y : !v) -> !v
  return %a, %b : !v, !v
}

func.func @grow(%x: !v, %limit: index) -> (!v, index) {
  %c0 = arith.constant 0 : index
  %r:2 = scf.while (%t = %x) : (!v) -> (!v, index) {
    %n = tensor.dim %t, %c0 : !v
    %more = arith.cmpi slt, %n, %limit : index
    scf.condition(%more) %t, %n : !v, index
  } do {
  ^bb0(%t: !v, %n: index):
    %u = tensor.concat dim(0) %t, %x : (!v, !v) -> !v
    scf.yield %u : !v
  }
  return %r#0, %r#1 : !v, index
}

func.func @shrink(%x: !v, %steps: index) -> !v {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.for %i = %c0 to %steps step %c1 iter_args(%t = %x) -> !v {
    %n = tensor.dim %t, %c0 : !v
    %half = arith.divui %n, %c2 : index
    %odd = tensor.extract_slice %t[1] [%half] [2] : !v to !v
    scf.yield %odd : !v
  }
  return %r : !v
}

func.func @swap(%x: !v, %steps: index) -> (!v, !v) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %steps step %c1 iter_args(%a = %x, %b = %x) -> (!v, !v) {
    %c = arith.addf %a, %b : !v
    scf.yield %b, %c : !v, !v
  }
  return %r#0, %r#1 : !v, !v
}

func.func @choose(%x: !v, %flag: i1) -> !v {
  %r = scf.if %flag -> !v {
    scf.yield %x : !v
  } else {
    %y = arith.negf %x : !v
    scf.yield %y : !v
  }
  return %r : !v
}

func.func @recurse(%x: !v, %n: i32) -> !v {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %done = arith.cmpi eq, %n, %zero : i32
  %r = scf.if %done -> !v {
    scf.yield %x : !v
  } else {
    %m = arith.subi %n, %one : i32
    %y = func.call @recurse(%x, %m) : (!v, i32) -> !v
    %z = arith.addf %x, %y : !v
    scf.yield %z : !v
  }
  return %r : !v
}

func.func @slices(%x: tensor<4x6xf32>) -> (tensor<2x2xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4x6xf32>) {
  %a = tensor.extract_slice %x[1, 0] [2, 2] [2, 3] : tensor<4x6xf32> to tensor<2x2xf32>
  %b = tensor.extract_slice %x[0, 5] [4, 1] [1, 1] : tensor<4x6xf32> to tensor<4xf32>
  %c = tensor.collapse_shape %a [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  %d = tensor.insert_slice %a into %x[0, 1] [2, 2] [1, 2] : tensor<2x2xf32> into tensor<4x6xf32>
  return %a, %b, %c, %d : tensor<2x2xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4x6xf32>
}

func.func @cumsum(%x: !m) -> !m {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %c0 : !m
  %n = tensor.dim %x, %c1 : !m
  %empty = tensor.empty(%rows, %n) : !m
  %r = scf.forall (%i) in (%rows) shared_outs(%out = %empty) -> !m {
    %row = tensor.extract_slice %out[%i, 0] [1, %n] [1, 1] : !m to !v
    %s:2 = scf.for %j = %c0 to %n step %c1 iter_args(%t = %row, %sum = %zero) -> (!v, f32) {
      %e = tensor.extract %x[%i, %j] : !m
      %next = arith.addf %sum, %e : f32
      %u = tensor.insert %next into %t[%j] : !v
      scf.yield %u, %next : !v, f32
    }
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %s#0 into %out[%i, 0] [1, %n] [1, 1] : !v into !m
    }
  }
  return %r : !m
}

func.func @splat() -> tensor<100x100xf32> {
  %c = arith.constant dense<2.5> : tensor<100x100xf32>
  return %c : tensor<100x100xf32>
}
"""


def check(entry, *cases):
    for optimize in (False, True):
        function = Function(PROGRAM, entry, optimize)
        for arguments, expected in cases:
            arguments = [capi.as_argument(argument) for argument in arguments]
            before = [argument.copy() for argument in arguments]
            results = function(*arguments, threads=2)
            for result, value in zip(results, expected, strict=True):
                assert_array_equal(result, value, err_msg=entry)
                assert result.shape == np.shape(value), entry
            for argument, value in zip(arguments, before, strict=True):
                assert_array_equal(argument, value, err_msg=entry)
            for a, b in itertools.combinations(arguments + results, 2):
                assert not np.shares_memory(a, b), entry
            # A result that aliased a constant would change the next call.
            for result in results:
                result[...] = 0


x = np.arange(1, 10, dtype=np.float32)
m = np.arange(24, dtype=np.float32).reshape(4, 6)
patched = m.copy()
patched[0:2, 1:4:2] = m[1::2, ::3]

check(
    "aliases",
    *[
        ([v], [v, v, 2 * v, 2 * v, [1, 2], [1, 2], 2 * v[:, None]])
        for v in (x, x[:0], x)
    ],
)
check("overwrite", ([x, x], [[7, *x[1:]], 2 * x]))
check("grow", ([x, 0], [x, 9]), ([x, 30], [np.tile(x, 4), 36]))
check("shrink", ([x, 0], [x]), ([x, 2], [x[1::2][1::2]]), ([x, 5], [x[:0]]))
check("swap", ([x, 0], [x, x]), ([x, 5], [8 * x, 13 * x]))
check("choose", ([x, True], [x]), ([x, False], [-x]))
check("recurse", ([x, np.int32(0)], [x]), ([x, np.int32(100)], [101 * x]))
check("slices", ([m], [m[1::2, ::3], m[:, 5], m[1::2, ::3].ravel(), patched]))
check("cumsum", *[([v], [v.cumsum(1)]) for v in (m, m[:0], m[:, :0])])
check("splat", ([], [np.full((100, 100), 2.5)]))

assert capi.count_live_buffers() == 0
assert capi.count_forgotten_buffers() == 0
