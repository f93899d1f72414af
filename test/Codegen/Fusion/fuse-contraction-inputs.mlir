// RUN: named-opt %s --named-fuse-contraction-inputs | FileCheck %s

!t = tensor<8x8xf32>
#id = affine_map<(i, j) -> (i, j)>
#pointwise = {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
#matmul = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}

// The cheap op is fused, and the costly one is not.
// CHECK: %[[EXP:.*]] = linalg.generic
// CHECK: math.exp
// CHECK: linalg.generic {{.*}} ins(%arg0, %[[EXP]] :
// CHECK: math.absf
// CHECK-NEXT: arith.mulf
func.func @matmul(%x: !t, %w: !t, %out: !t) -> !t {
  %a = linalg.generic #pointwise ins(%x : !t) outs(%out : !t) {
  ^bb0(%in: f32, %unused: f32):
    %r = math.absf %in : f32
    linalg.yield %r : f32
  } -> !t
  %b = linalg.generic #pointwise ins(%w : !t) outs(%out : !t) {
  ^bb0(%in: f32, %unused: f32):
    %r = math.exp %in : f32
    linalg.yield %r : f32
  } -> !t
  %y = linalg.generic #matmul ins(%a, %b : !t, !t) outs(%out : !t) {
  ^bb0(%lhs: f32, %rhs: f32, %sum: f32):
    %p = arith.mulf %lhs, %rhs : f32
    %r = arith.addf %sum, %p : f32
    linalg.yield %r : f32
  } -> !t
  return %y : !t
}
