// RUN: named-opt %s --convert-named-to-linalg --mlir-print-local-scope | FileCheck %s --implicit-check-not=named.dims

// CHECK-LABEL: @max_pool
// CHECK: cf.assert %{{.*}}, "'named.max_pool' op needs dimension 'W' of operand #0 to be long enough for a window"
// CHECK: indexing_maps = [affine_map<(d0, d1) -> (d0 * 2 + d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0)>]
// CHECK-SAME: iterator_types = ["parallel", "reduction"]
// CHECK: arith.maximumf
func.func @max_pool(%x: tensor<?xf32, #named.dims<W>>) -> tensor<?xf32> {
  %y = named.max_pool %x over [W] window [3] stride [2] : tensor<?xf32, #named.dims<W>> -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// im2col, and then a matmul.
// CHECK-LABEL: @conv
// CHECK: %[[WINDOWS:.*]] = linalg.generic {{.*}} outs(%{{.*}} : tensor<2x4x3x7xf32>)
// CHECK: iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]} ins(%[[WINDOWS]], %arg1
// CHECK: arith.mulf
// CHECK-NEXT: arith.addf
func.func @conv(%x: tensor<2x4x9xf32>, %w: tensor<5x4x3xf32>) -> tensor<2x5x7xf32> {
  %y = named.conv %x, %w over [2] : tensor<2x4x9xf32>, tensor<5x4x3xf32> -> tensor<2x5x7xf32>
  return %y : tensor<2x5x7xf32>
}

// CHECK-LABEL: @pad
// CHECK: tensor.insert_slice %{{.*}}[1] [4] [1] : tensor<4xf32> into tensor<7xf32>
func.func @pad(%x: tensor<4xf32>, %value: tensor<f32>) -> tensor<7xf32> {
  %y = named.pad %x, %value over [0] before [1] after [2] : tensor<4xf32>, tensor<f32> -> tensor<7xf32>
  return %y : tensor<7xf32>
}
