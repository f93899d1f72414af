// RUN: named-opt %s --named-lower-collectives -split-input-file -verify-diagnostics | FileCheck %s

// CHECK-NOT: @named_rt_all_reduce.0
// CHECK: llvm.call @named_rt_all_reduce(
// CHECK: llvm.mlir.global {{.*}}"sum\00"
func.func private @named_rt_all_reduce.0(memref<4xf32>, memref<4xf32>)
    attributes {by = "sum", element = "f32"}
func.func @f(%x: memref<4xf32>, %y: memref<4xf32>) {
  call @named_rt_all_reduce.0(%x, %y) : (memref<4xf32>, memref<4xf32>) -> ()
  return
}

// -----

// expected-error @below {{is reserved for a collective of another form}}
func.func private @named_rt_all_reduce.0(memref<4xf32>) -> memref<4xf32>
    attributes {by = "sum", element = "f32"}
