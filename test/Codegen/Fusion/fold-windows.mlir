// RUN: named-opt %s --named-fold-windows --mlir-print-local-scope | FileCheck %s

!t = tensor<8x8xf32>
#id = affine_map<(i, j) -> (i, j)>
#matmul = {
  indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>],
  iterator_types = ["parallel", "parallel", "reduction"]
}

// CHECK: linalg.generic {{.*}}affine_map<(d0, d1, d2) -> (d0 + d2)>{{.*}} ins(%arg0, %arg1 :
func.func @convolution(%x: tensor<15xf32>, %w: !t, %out: !t) -> !t {
  %windows = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>, #id], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<15xf32>) outs(%out : !t) {
  ^bb0(%in: f32, %unused: f32):
    linalg.yield %in : f32
  } -> !t
  %y = linalg.generic #matmul ins(%windows, %w : !t, !t) outs(%out : !t) {
  ^bb0(%lhs: f32, %rhs: f32, %sum: f32):
    %p = arith.mulf %lhs, %rhs : f32
    %r = arith.addf %sum, %p : f32
    linalg.yield %r : f32
  } -> !t
  return %y : !t
}
