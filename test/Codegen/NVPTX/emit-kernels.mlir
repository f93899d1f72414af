// RUN: named-opt %s --named-nvptx-emit-kernels -split-input-file -verify-diagnostics | FileCheck %s

!m = memref<1024xf32, #gpu.address_space<global>>

// CHECK-NOT: linalg.
// CHECK: gpu.launch
// CHECK: math.exp
// CHECK-NOT: linalg.
func.func @f(%x: !m, %y: !m) {
  linalg.exp ins(%x : !m) outs(%y : !m)
  return
}

// -----

func.func @host(%x: memref<4xf32>) {
  // expected-error @below {{expects its buffers in device memory}}
  linalg.exp ins(%x : memref<4xf32>) outs(%x : memref<4xf32>)
  return
}
