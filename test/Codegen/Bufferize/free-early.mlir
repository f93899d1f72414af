// RUN: named-opt %s --named-free-early | FileCheck %s

// CHECK: memref.store
// CHECK-NEXT: memref.dealloc
// CHECK-NEXT: memref.store
func.func @after_last_use_of_view(%out: memref<f32>, %v: f32, %i: index) {
  %a = memref.alloc() : memref<4xf32>
  %view = memref.cast %a : memref<4xf32> to memref<?xf32>
  memref.store %v, %view[%i] : memref<?xf32>
  memref.store %v, %out[] : memref<f32>
  memref.dealloc %a : memref<4xf32>
  return
}
