// RUN: named-opt %s --named-mark-bounds | FileCheck %s

// CHECK-LABEL: @read
// CHECK-NEXT: tensor.extract {{.*}} {check_bounds_as = "tensor.extract"}
// CHECK-NOT: check_bounds_as
func.func @read(%x: tensor<4xf32>, %i: index) -> f32 {
  %a = tensor.extract %x[%i] : tensor<4xf32>
  %b = arith.addf %a, %a : f32
  return %b : f32
}
