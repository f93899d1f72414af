// RUN: named-opt %s --named-forward-copies | FileCheck %s

!row = memref<1x4xf32, strided<[4, 1], offset: ?>>

// CHECK-LABEL: @into_the_stack
// CHECK: scf.for
// CHECK-NEXT: %[[ROW:.*]] = memref.subview
// CHECK-NEXT: %[[FLAT:.*]] = memref.collapse_shape %[[ROW]]
// CHECK-NEXT: linalg.exp {{.*}} outs(%[[FLAT]] :
// CHECK-NEXT: }
func.func @into_the_stack(%x: memref<4xf32>, %n: index) -> memref<?x4xf32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %stack = memref.alloc(%n) : memref<?x4xf32>
  scf.for %i = %zero to %n step %one {
    %y = memref.alloc() : memref<4xf32>
    linalg.exp ins(%x : memref<4xf32>) outs(%y : memref<4xf32>)
    %unit = memref.expand_shape %y [[0, 1]] output_shape [1, 4] : memref<4xf32> into memref<1x4xf32>
    %row = memref.subview %stack[%i, 0] [1, 4] [1, 1] : memref<?x4xf32> to !row
    memref.copy %unit, %row : memref<1x4xf32> to !row
  }
  return %stack : memref<?x4xf32>
}

// CHECK-LABEL: @changed_after_the_copy
// CHECK: memref.copy
func.func @changed_after_the_copy(%x: memref<4xf32>, %n: index) -> memref<?x4xf32> {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %stack = memref.alloc(%n) : memref<?x4xf32>
  scf.for %i = %zero to %n step %one {
    %y = memref.alloc() : memref<4xf32>
    linalg.exp ins(%x : memref<4xf32>) outs(%y : memref<4xf32>)
    %unit = memref.expand_shape %y [[0, 1]] output_shape [1, 4] : memref<4xf32> into memref<1x4xf32>
    %row = memref.subview %stack[%i, 0] [1, 4] [1, 1] : memref<?x4xf32> to !row
    memref.copy %unit, %row : memref<1x4xf32> to !row
    linalg.abs ins(%x : memref<4xf32>) outs(%y : memref<4xf32>)
  }
  return %stack : memref<?x4xf32>
}
