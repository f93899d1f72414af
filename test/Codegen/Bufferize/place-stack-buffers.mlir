// RUN: named-opt %s --named-place-stack-buffers | FileCheck %s

// CHECK-LABEL: @f
// CHECK-NEXT: memref.alloca() : memref<4xf32>
// CHECK-NEXT: scf.for
// CHECK-NEXT: llvm.intr.stacksave
// CHECK-NEXT: memref.alloca(%{{.*}}) : memref<?xf32>
// CHECK-NEXT: llvm.intr.stackrestore
func.func @f(%start: index, %end: index) {
  scf.for %i = %start to %end step %start {
    memref.alloca_scope {
      %static = memref.alloca() : memref<4xf32>
      %dynamic = memref.alloca(%i) : memref<?xf32>
    }
  }
  return
}
