// RUN: named-opt %s --named-clone-borrowed-results | FileCheck %s

// CHECK: %[[OWN:.*]] = memref.alloc
// CHECK: %[[CLONE:.*]] = bufferization.clone %arg0
// CHECK: return %[[CLONE]], %[[OWN]]
func.func @f(%x: memref<4xf32>) -> (memref<4xf32>, memref<4xf32>) {
  %own = memref.alloc() : memref<4xf32>
  return %x, %own : memref<4xf32>, memref<4xf32>
}
