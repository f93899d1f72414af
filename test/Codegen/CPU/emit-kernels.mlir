// RUN: named-opt %s --named-cpu-emit-kernels | FileCheck %s

// CHECK-LABEL: func.func @f
// CHECK: call @pointwise_kernel
// CHECK: linalg.tanh
// CHECK: func.func private @pointwise_kernel
// CHECK: math.exp {{.*}} : vector<4xf32>
func.func @f(%x: memref<64xf32>, %y: memref<64xf32>) {
  linalg.exp {named.cpu.schedule = {loops = [[0]], tiles = [64], lanes = 4}}
      ins(%x : memref<64xf32>) outs(%y : memref<64xf32>)
  linalg.tanh ins(%x : memref<64xf32>) outs(%y : memref<64xf32>)
  return
}
