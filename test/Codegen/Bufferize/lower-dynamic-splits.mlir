// RUN: named-opt %s --named-lower-dynamic-splits | FileCheck %s

// CHECK: memref.reinterpret_cast {{.*}} sizes: [%arg1, %arg2]
// CHECK: memref.expand_shape {{.*}} into memref<?x4xf32>
func.func @f(%x: memref<?xf32>, %m: index, %n: index) -> (memref<?x?xf32>, memref<?x4xf32>) {
  %a = memref.expand_shape %x [[0, 1]] output_shape [%m, %n] : memref<?xf32> into memref<?x?xf32>
  %b = memref.expand_shape %x [[0, 1]] output_shape [%m, 4] : memref<?xf32> into memref<?x4xf32>
  return %a, %b : memref<?x?xf32>, memref<?x4xf32>
}
