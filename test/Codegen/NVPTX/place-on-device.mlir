// RUN: named-opt %s --named-nvptx-place-on-device -split-input-file -verify-diagnostics | FileCheck %s

// CHECK: @f(%arg0: memref<4xf32, #gpu.address_space<global>>)
// CHECK-NEXT: memref.alloc() : memref<2xf32, #gpu.address_space<global>>
func.func @f(%x: memref<4xf32>) {
  %stack = memref.alloca() : memref<2xf32>
  return
}

// -----

func.func @tensor(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{cannot compile 'tensor<4xf32>' for the GPU}}
  return %x : tensor<4xf32>
}
