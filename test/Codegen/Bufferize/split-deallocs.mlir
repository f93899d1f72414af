// RUN: named-opt %s --named-split-deallocs | FileCheck %s

// CHECK: %[[DEAD:.*]] = memref.alloc() : memref<1xf32>
// CHECK: memref.dealloc %[[DEAD]]
// CHECK-NOT: memref.dealloc
// CHECK: bufferization.dealloc (%arg0 : memref<3xf32>) if (%arg1){{$}}
func.func @f(%unknown: memref<3xf32>, %owned: i1) -> memref<2xf32> {
  %true = arith.constant true
  %dead = memref.alloc() : memref<1xf32>
  %kept = memref.alloc() : memref<2xf32>
  bufferization.dealloc (%dead, %kept, %unknown : memref<1xf32>, memref<2xf32>, memref<3xf32>)
      if (%true, %true, %owned) retain (%kept : memref<2xf32>)
  return %kept : memref<2xf32>
}
