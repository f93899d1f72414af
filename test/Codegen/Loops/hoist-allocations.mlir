// RUN: named-opt %s --named-hoist-allocations | FileCheck %s

// CHECK-LABEL: @two_in_turn_share_one
// CHECK-NEXT: %[[BUFFER:.*]] = memref.alloc()
// CHECK-NEXT: scf.for
// CHECK-NEXT: linalg.exp {{.*}} outs(%[[BUFFER]] :
// CHECK-NEXT: linalg.abs {{.*}} outs(%[[BUFFER]] :
// CHECK-NEXT: }
// CHECK-NEXT: memref.dealloc %[[BUFFER]]
func.func @two_in_turn_share_one(%x: memref<4xf32>, %n: index) {
  scf.for %i = %n to %n step %n {
    %a = memref.alloc() : memref<4xf32>
    linalg.exp ins(%x : memref<4xf32>) outs(%a : memref<4xf32>)
    memref.dealloc %a : memref<4xf32>
    %b = memref.alloc() : memref<4xf32>
    linalg.abs ins(%x : memref<4xf32>) outs(%b : memref<4xf32>)
    memref.dealloc %b : memref<4xf32>
  }
  return
}

// CHECK-LABEL: @size_of_the_trip
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.alloc
func.func @size_of_the_trip(%n: index) {
  scf.for %i = %n to %n step %n {
    %a = memref.alloc(%i) : memref<?xf32>
    memref.dealloc %a : memref<?xf32>
  }
  return
}
