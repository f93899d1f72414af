// RUN: named-opt %s --named-group-attention | FileCheck %s

!t = tensor<8x8xf32>
#id = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#pointwise = {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}
#matmul = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}

// The values are computed ahead of the scores.
// CHECK: math.tanh
// CHECK: %[[SCORES:.*]] = linalg.generic {{.*}} ins(%arg0, %arg0 :
// CHECK: linalg.generic {{.*}} ins(%[[SCORES]] :
func.func @attention(%x: !t, %out: !t, %zeros: tensor<8xf32>) -> !t {
  %scores = linalg.generic #matmul ins(%x, %x : !t, !t) outs(%out : !t) {
  ^bb0(%lhs: f32, %rhs: f32, %sum: f32):
    %p = arith.mulf %lhs, %rhs : f32
    %r = arith.addf %sum, %p : f32
    linalg.yield %r : f32
  } -> !t
  %sums = linalg.generic {indexing_maps = [#id, #row], iterator_types = ["parallel", "reduction"]}
      ins(%scores : !t) outs(%zeros : tensor<8xf32>) {
  ^bb0(%in: f32, %sum: f32):
    %r = arith.addf %in, %sum : f32
    linalg.yield %r : f32
  } -> tensor<8xf32>
  %weights = linalg.generic {indexing_maps = [#id, #row, #id], iterator_types = ["parallel", "parallel"]}
      ins(%scores, %sums : !t, tensor<8xf32>) outs(%out : !t) {
  ^bb0(%in: f32, %sum: f32, %unused: f32):
    %r = arith.divf %in, %sum : f32
    linalg.yield %r : f32
  } -> !t
  %values = linalg.generic #pointwise ins(%x : !t) outs(%out : !t) {
  ^bb0(%in: f32, %unused: f32):
    %r = math.tanh %in : f32
    linalg.yield %r : f32
  } -> !t
  %y = linalg.generic #matmul ins(%weights, %values : !t, !t) outs(%out : !t) {
  ^bb0(%lhs: f32, %rhs: f32, %sum: f32):
    %p = arith.mulf %lhs, %rhs : f32
    %r = arith.addf %sum, %p : f32
    linalg.yield %r : f32
  } -> !t
  return %y : !t
}
