// RUN: named-opt %s --convert-named-to-linalg --mlir-print-local-scope | FileCheck %s --implicit-check-not=named.dims

!nc = tensor<2x3xf32, #named.dims<N, C>>

// CHECK-LABEL: @rename
// CHECK-NEXT: return %arg0
func.func @rename(%x: !nc) -> tensor<2x3xf32> {
  %y = named.rename %x [A, B] : !nc -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// CHECK-LABEL: @align_to
// CHECK: %[[MOVED:.*]] = linalg.transpose ins(%arg0 {{.*}} permutation = [1, 0]
// CHECK: tensor.expand_shape %[[MOVED]] {{.*}} into tensor<3x1x2xf32>
func.func @align_to(%x: !nc) -> tensor<3x1x2xf32> {
  %y = named.align_to %x [C, H, N] : !nc -> tensor<3x1x2xf32>
  return %y : tensor<3x1x2xf32>
}
