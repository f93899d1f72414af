// RUN: named-opt %s --named-nvptx-lower-host-accesses -split-input-file -verify-diagnostics | FileCheck %s

!m = memref<4xf32, #gpu.address_space<global>>

// CHECK-LABEL: @f(%arg0: memref<4xf32>,
// CHECK: llvm.call @named_rt_read
// CHECK: llvm.call @named_rt_write
// CHECK: llvm.call @named_rt_copy
func.func @f(%x: !m, %y: !m, %i: index) {
  %v = memref.load %x[%i] : !m
  memref.store %v, %y[%i] : !m
  memref.copy %y, %x : !m to !m
  return
}

// -----

func.func @not_placed() -> memref<4xf32> {
  // expected-error @below {{expects strided buffers in device memory}}
  %x = memref.alloc() : memref<4xf32>
  return %x : memref<4xf32>
}
