// RUN: named-opt %s --named-cut-slice-chains | FileCheck %s

!v = memref<?xf32, strided<[1], offset: ?>>

// CHECK-COUNT-7: memref.subview
// CHECK-NOT: memref.subview
// CHECK: memref.reinterpret_cast
// CHECK-NEXT: memref.subview
func.func @chain(%v0: !v, %i: index, %n: index) -> !v {
  %v1 = memref.subview %v0[%i] [%n] [1] : !v to !v
  %v2 = memref.subview %v1[%i] [%n] [1] : !v to !v
  %v3 = memref.subview %v2[%i] [%n] [1] : !v to !v
  %v4 = memref.subview %v3[%i] [%n] [1] : !v to !v
  %v5 = memref.subview %v4[%i] [%n] [1] : !v to !v
  %v6 = memref.subview %v5[%i] [%n] [1] : !v to !v
  %v7 = memref.subview %v6[%i] [%n] [1] : !v to !v
  %v8 = memref.subview %v7[%i] [%n] [1] : !v to !v
  %v9 = memref.subview %v8[%i] [%n] [1] : !v to !v
  return %v9 : !v
}
