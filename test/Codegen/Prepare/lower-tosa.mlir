// RUN: named-opt %s --named-lower-tosa | FileCheck %s

// CHECK-LABEL: @abs
// CHECK: linalg.generic {{.*}} {check_bounds_as = "tosa.abs"}
// CHECK: math.absf
func.func @abs(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}
