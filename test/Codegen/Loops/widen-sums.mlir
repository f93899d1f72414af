// RUN: named-opt %s --named-widen-sums | FileCheck %s
// RUN: named-opt %s --named-widen-sums=kernels-gather | FileCheck %s --check-prefix=GATHERS

// CHECK: tensor.extract
// CHECK: arith.addf {{.*}} : f64
// CHECK: arith.truncf {{.*}} : f64 to f32
// GATHERS: arith.addf {{.*}} : f32
func.func @gathered(%table: tensor<8xf32>, %rows: tensor<17xindex>, %zero: tensor<f32>) -> tensor<f32> {
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%rows : tensor<17xindex>) outs(%zero : tensor<f32>) {
  ^bb0(%row: index, %sum: f32):
    %term = tensor.extract %table[%row] : tensor<8xf32>
    %r = arith.addf %sum, %term : f32
    linalg.yield %r : f32
  } -> tensor<f32>
  return %y : tensor<f32>
}
