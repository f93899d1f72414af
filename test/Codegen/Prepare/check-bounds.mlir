// RUN: named-opt %s --named-check-bounds -split-input-file -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @only_marked
// CHECK: arith.cmpi ult, %arg1,
// CHECK: cf.assert {{.*}} "'read' op has an index out of range for dimension 0"
// CHECK-NOT: {{cf.assert|check_bounds_as}}
func.func @only_marked(%x: tensor<4xf32>, %i: index, %j: index) -> (f32, f32) {
  %a = tensor.extract %x[%i] {check_bounds_as = "read"} : tensor<4xf32>
  %b = tensor.extract %x[%j] : tensor<4xf32>
  return %a, %b : f32, f32
}

// -----

// CHECK-LABEL: @hoisted
// CHECK: cf.assert {{.*}} out of range
// CHECK: scf.for
// CHECK-NOT: cf.assert
func.func @hoisted(%x: memref<4xf32>, %n: index, %v: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    memref.store %v, %x[%i] {check_bounds_as = "write"} : memref<4xf32>
  }
  return
}

// -----

func.func @unknown(%p: !llvm.ptr) -> f32 {
  // expected-error @below {{cannot compile 'llvm.load', whose use of memory cannot be checked}}
  %v = llvm.load %p {check_bounds_as = "llvm.load"} : !llvm.ptr -> f32
  return %v : f32
}
