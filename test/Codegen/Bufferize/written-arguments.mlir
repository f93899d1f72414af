// RUN: named-opt %s --convert-named-to-linalg --named-simplify --named-prepare-bufferization \
// RUN:   --empty-tensor-to-alloc-tensor --named-bufferize --named-simplify --cse \
// RUN:   --named-clone-borrowed-results | FileCheck %s

!x = tensor<64x4xf32>
!row = tensor<1x4xf32>

// CHECK-LABEL: @row(%arg0: memref<64x4xf32>, %arg1: memref<1x4xf32>) {
// CHECK-NEXT: %[[PLACE:.*]] = memref.subview %arg0[3, 0] [1, 4]
// CHECK-NEXT: memref.copy %arg1, %[[PLACE]]
// CHECK-NEXT: return{{$}}
func.func @row(%x: !x, %row: !row) -> (!x {named.writes = 0}) {
  %y = named.slice_scatter %x, %row 0 from 3 : !x, !row -> !x
  return %y : !x
}

// CHECK-LABEL: @pointwise
// CHECK-NEXT: linalg.generic {{.*}} ins(%arg1 : memref<64x4xf32>) outs(%arg0 :
// CHECK-NOT: memref.copy
func.func @pointwise(%x: !x, %step: !x) -> (!x {named.writes = 0}) {
  %y = named.sub %x, %step : !x, !x -> !x
  return %y : !x
}

// Only the row is copied, since it is read after its place is written.
// CHECK-LABEL: @old_row
// CHECK: memref.alloc() {{.*}} memref<1x4xf32>
// CHECK-NOT: memref.alloc
func.func @old_row(%x: !x, %row: !row) -> (!x {named.writes = 0}, !row) {
  %old = named.narrow %x 0 from 3 length 1 : !x -> !row
  %y = named.slice_scatter %x, %row 0 from 3 : !x, !row -> !x
  return %y, %old : !x, !row
}

// CHECK-LABEL: @loop
// CHECK-NOT: memref.alloc() {{.*}} memref<64x4xf32>
// CHECK: scf.for
// CHECK-NOT: memref.alloc() {{.*}} memref<64x4xf32>
// CHECK: return{{$}}
func.func @loop(%x: !x, %n: index) -> (!x {named.writes = 0}) {
  %c1 = arith.constant 1 : index
  %y = scf.for %i = %c1 to %n step %c1 iter_args(%state = %x) -> !x {
    %before = arith.subi %i, %c1 : index
    %row = named.narrow %state, %before 0 from ? length 1 : !x, index -> !row
    %next = named.slice_scatter %state, %row, %i 0 from ? : !x, !row, index -> !x
    scf.yield %next : !x
  }
  return %y : !x
}

// CHECK-LABEL: @swap
// CHECK: memref.copy %arg1, %[[B:.*]] :
// CHECK: memref.copy %arg0, %[[A:.*]] :
// CHECK: memref.copy %[[B]], %arg0
// CHECK: memref.copy %[[A]], %arg1
func.func @swap(%a: !x, %b: !x) -> (!x {named.writes = 0}, !x {named.writes = 1}) {
  return %b, %a : !x, !x
}
