// RUN: named-opt %s --convert-named-to-linalg --mlir-print-local-scope | FileCheck %s --implicit-check-not=named.dims

// Each element depends on its position alone, so the loops are parallel.
// CHECK-LABEL: @rand
// CHECK: indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]
// CHECK: linalg.index 0
// CHECK: linalg.index 1
func.func @rand() -> tensor<2x3xf32> {
  %y = named.rand seed 42 : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @dropout
// CHECK: cf.assert %{{.*}}, "'named.dropout' op needs 'p' to be from 0 to 1"
// CHECK: iterator_types = ["parallel"]
// CHECK: arith.select
func.func @dropout(%x: tensor<8xf32>, %p: tensor<f64>) -> tensor<8xf32> {
  %y = named.dropout %x, %p seed 1 : tensor<8xf32>, tensor<f64> -> tensor<8xf32>
  return %y : tensor<8xf32>
}
