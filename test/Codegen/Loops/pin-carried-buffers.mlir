// RUN: named-opt %s --named-pin-carried-buffers | FileCheck %s

// CHECK-LABEL: @static(
// CHECK-SAME: %[[INIT:[^:]*]]: memref
// CHECK: %[[OWN:.*]] = memref.alloc()
// CHECK: memref.copy %[[INIT]], %[[OWN]]
// CHECK: scf.for
// CHECK-NOT: iter_args
// CHECK: linalg.exp ins(%[[OWN]] : memref<4xf32>) outs(%[[NEW:[^ ]*]] :
// CHECK: memref.copy %[[NEW]], %[[OWN]]
// CHECK: return %[[OWN]]
func.func @static(%init: memref<4xf32>, %from: index, %to: index) -> memref<4xf32> {
  %one = arith.constant 1 : index
  %r = scf.for %i = %from to %to step %one iter_args(%h = %init) -> memref<4xf32> {
    %new = memref.alloc() : memref<4xf32>
    linalg.exp ins(%h : memref<4xf32>) outs(%new : memref<4xf32>)
    scf.yield %new : memref<4xf32>
  }
  return %r : memref<4xf32>
}

// CHECK-LABEL: @growing(
// CHECK-NOT: memref.alloc
// CHECK: scf.for {{.*}} iter_args
// CHECK-NEXT: %[[NEW:.*]] = memref.alloc
// CHECK-NEXT: scf.yield %[[NEW]]
func.func @growing(%init: memref<?xf32>, %from: index, %to: index) -> memref<?xf32> {
  %one = arith.constant 1 : index
  %r = scf.for %i = %from to %to step %one iter_args(%h = %init) -> memref<?xf32> {
    %new = memref.alloc(%i) : memref<?xf32>
    scf.yield %new : memref<?xf32>
  }
  return %r : memref<?xf32>
}
