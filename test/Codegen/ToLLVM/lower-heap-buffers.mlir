// RUN: named-opt %s --named-lower-heap-buffers -split-input-file -verify-diagnostics | FileCheck %s

// CHECK: llvm.intr.smul.with.overflow
// CHECK: llvm.call @named_rt_allocate
// CHECK: llvm.call @named_rt_release
func.func @f(%n: index) {
  %x = memref.alloc(%n) : memref<?xf32>
  memref.dealloc %x : memref<?xf32>
  return
}

// -----

func.func @overaligned() -> memref<4xf32> {
  // expected-error @below {{failed to legalize operation 'memref.alloc'}}
  %x = memref.alloc() {alignment = 128} : memref<4xf32>
  return %x : memref<4xf32>
}
