// RUN: named-opt %s --named-prepare-bufferization | FileCheck %s

// CHECK-LABEL: @splats
// CHECK: arith.constant dense<1.{{.*}}> : tensor<256xf32>
// CHECK: linalg.fill {{.*}} -> tensor<257xf32>
func.func @splats() -> (tensor<256xf32>, tensor<257xf32>) {
  %small = arith.constant dense<1.0> : tensor<256xf32>
  %large = arith.constant dense<1.0> : tensor<257xf32>
  return %small, %large : tensor<256xf32>, tensor<257xf32>
}

!t = tensor<?xf32>

// CHECK-LABEL: @wide_concat
// CHECK-COUNT-9: tensor.insert_slice
func.func @wide_concat(%x: !t) -> !t {
  %y = tensor.concat dim(0) %x, %x, %x, %x, %x, %x, %x, %x, %x : (!t, !t, !t, !t, !t, !t, !t, !t, !t) -> !t
  return %y : !t
}
