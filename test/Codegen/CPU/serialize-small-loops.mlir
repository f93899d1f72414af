// RUN: named-opt %s --named-cpu-serialize-small-loops | FileCheck %s

// CHECK: scf.if
// CHECK-NOT: scf.forall
// CHECK-COUNT-2: scf.for %
// CHECK: } else {
// CHECK-NEXT: scf.forall
func.func @scan(%x: memref<?x?xf32>, %m: index, %n: index, %v: f32) {
  %c1 = arith.constant 1 : index
  scf.forall (%i) in (%m) {
    scf.for %j = %c1 to %n step %c1 {
      memref.store %v, %x[%i, %j] : memref<?x?xf32>
    }
  }
  return
}
