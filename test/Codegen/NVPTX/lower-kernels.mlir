// RUN: named-opt %s --named-nvptx-lower-kernels -split-input-file -verify-diagnostics | FileCheck %s

// CHECK: llvm.func @kernel({{.*}}nvvm.kernel
// CHECK: llvm.call @__nv_expf
// CHECK: llvm.call_intrinsic "llvm.sqrt"
gpu.module @kernels {
  gpu.func @kernel(%x: f32, %out: memref<f32>) kernel {
    %e = math.exp %x : f32
    %y = math.sqrt %e : f32
    memref.store %y, %out[] : memref<f32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @quadruple(%x: f128, %out: memref<f128>) kernel {
    // expected-error @below {{cannot compile 'arith.mulf' on 'f128' for the GPU}}
    %y = arith.mulf %x, %x : f128
    memref.store %y, %out[] : memref<f128>
    gpu.return
  }
}
