// RUN: named-opt %s --named-serialize-loops=threads | FileCheck %s
// RUN: named-opt %s --named-serialize-loops | FileCheck %s --check-prefix=SERIAL

// CHECK: scf.parallel
// CHECK-NEXT: scf.for
// SERIAL: scf.for
// SERIAL-NEXT: scf.for
func.func @nested(%x: memref<?x?xindex>, %a: index, %b: index) {
  scf.parallel (%i) = (%a) to (%b) step (%a) {
    scf.parallel (%j) = (%a) to (%b) step (%a) {
      memref.store %a, %x[%i, %j] : memref<?x?xindex>
    }
  }
  return
}
