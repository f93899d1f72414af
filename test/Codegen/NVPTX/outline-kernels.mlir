// RUN: named-opt %s --named-nvptx-outline-kernels -split-input-file -verify-diagnostics | FileCheck %s

// CHECK-COUNT-2: llvm.call @named_rt_launch
// CHECK: gpu.module
// CHECK-NEXT: gpu.func @fill_0(
// CHECK-NOT: gpu.func
func.func @equal_kernels(%m: memref<?xindex>, %n: index, %bytes: i32) {
  gpu.launch blocks(%bx, %by, %bz) in (%a = %n, %b = %n, %c = %n)
      threads(%tx, %ty, %tz) in (%d = %n, %e = %n, %f = %n)
      dynamic_shared_memory_size %bytes function(@fill) {
    memref.store %bx, %m[%tx] : memref<?xindex>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%a = %n, %b = %n, %c = %n)
      threads(%tx, %ty, %tz) in (%d = %n, %e = %n, %f = %n)
      dynamic_shared_memory_size %bytes function(@fill) {
    memref.store %bx, %m[%tx] : memref<?xindex>
    gpu.terminator
  }
  return
}

// -----

func.func @second_dimension(%m: memref<?xindex>, %n: index, %bytes: i32) {
  // expected-error @below {{cannot compile 'gpu.launch'}}
  gpu.launch blocks(%bx, %by, %bz) in (%a = %n, %b = %n, %c = %n)
      threads(%tx, %ty, %tz) in (%d = %n, %e = %n, %f = %n)
      dynamic_shared_memory_size %bytes function(@fill) {
    memref.store %by, %m[%tx] : memref<?xindex>
    gpu.terminator
  }
  return
}
