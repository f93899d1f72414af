// RUN: named-opt %s --named-decompose-composites -split-input-file -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @softmax
// CHECK-NOT: linalg.softmax
// CHECK: math.exp
// CHECK: arith.divf
// CHECK-NOT: linalg.softmax
func.func @softmax(%x: tensor<8xf32>) -> tensor<8xf32> {
  %y = linalg.softmax dimension(0) ins(%x : tensor<8xf32>) outs(%x : tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

func.func @buffers(%x: memref<8xf32>) {
  // expected-error @below {{cannot compile 'linalg.softmax' on the types}}
  linalg.softmax dimension(0) ins(%x : memref<8xf32>) outs(%x : memref<8xf32>)
  return
}
