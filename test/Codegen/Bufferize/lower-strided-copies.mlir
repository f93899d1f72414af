// RUN: named-opt %s --named-lower-strided-copies | FileCheck %s

// CHECK: scf.for
// CHECK-NEXT: memref.load %arg0
// CHECK-NEXT: memref.store {{.*}} %arg1
// CHECK: memref.copy %arg1, %arg2
func.func @f(%x: memref<4xf32, strided<[2]>>, %y: memref<4xf32>, %z: memref<4xf32>) {
  memref.copy %x, %y : memref<4xf32, strided<[2]>> to memref<4xf32>
  memref.copy %y, %z : memref<4xf32> to memref<4xf32>
  return
}
