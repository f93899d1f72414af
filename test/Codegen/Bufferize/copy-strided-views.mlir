// RUN: named-opt %s --named-copy-strided-views | FileCheck %s

// CHECK-LABEL: @unknown_strides
// CHECK: %[[COPY:.*]] = memref.alloc(
// CHECK: memref.copy %arg0, %[[COPY]]
// CHECK: return %[[COPY]]
func.func @unknown_strides(%x: memref<?xf32, strided<[?]>>) -> memref<?xf32> {
  %y = memref.cast %x : memref<?xf32, strided<[?]>> to memref<?xf32>
  return %y : memref<?xf32>
}

// CHECK-LABEL: @contiguous
// CHECK-NEXT: memref.cast
func.func @contiguous(%x: memref<4xf32, strided<[1]>>) -> memref<4xf32> {
  %y = memref.cast %x : memref<4xf32, strided<[1]>> to memref<4xf32>
  return %y : memref<4xf32>
}
