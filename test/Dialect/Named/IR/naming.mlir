// The syntax of the ops that set names or reorder dimensions, and the names that their rules infer.
// RUN: named-opt %s > %t.text
// RUN: FileCheck %s < %t.text
// RUN: named-opt %t.text | diff %t.text -
// RUN: named-opt %s --mlir-print-op-generic | named-opt | diff %t.text -
// RUN: named-opt %s --emit-bytecode | named-opt | diff %t.text -
// RUN: named-opt %s --named-verify | diff %t.text -
// RUN: named-opt %s --named-infer | FileCheck %s --check-prefix=NAMES
// RUN: named-opt %s --named-erase | FileCheck %s --check-prefix=ERASED

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>
!partial = tensor<2x3xf32, #named.dims<N, *>>
!c = tensor<3xf32, #named.dims<C>>

// CHECK-LABEL: @renaming(
// NAMES-LABEL: @renaming(
func.func @renaming(%x: !x, %partial: !partial) {
  // CHECK-NEXT: named.rename %arg0 [B, *, W] : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.rename {{.*}} -> tensor<2x3x4xf32, #named.dims<B, *, W>>{{$}}
  %0 = named.rename %x [B, *, W] : !x -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.rename %arg0 [N -> C, 1 -> *] : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.rename {{.*}} -> tensor<2x3x4xf32, #named.dims<C, *, W>>{{$}}
  %1 = named.rename %x [N -> C, 1 -> *] : !x -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.rename %arg0 [..., T] : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.rename {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, T>>{{$}}
  %2 = named.rename %x [..., T] : !x -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.refine_names %arg0 [N, ...] : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3x4xf32, #named.dims<N, C, W>>
  // NAMES: named.refine_names {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %3 = named.refine_names %x [N, ...] : !x
  // CHECK-NEXT: named.refine_names %arg1 [..., C] : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.refine_names {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %4 = named.refine_names %partial [..., C] : !partial -> tensor<2x3xf32>
  return
}

// CHECK-LABEL: @reordering(
// NAMES-LABEL: @reordering(
// ERASED-LABEL: @reordering(
func.func @reordering(%x: !x, %c: !c) {
  // CHECK-NEXT: named.align_to %arg0 [C, ..., N] : {{.*}} -> tensor<3x4x2xf32>
  // NAMES: named.align_to {{.*}} -> tensor<3x4x2xf32, #named.dims<C, W, N>>{{$}}
  // ERASED: named.permute %arg0 [1, 2, 0] :
  %aligned = named.align_to %x [C, ..., N] : !x -> tensor<3x4x2xf32>
  // CHECK-NEXT: named.align_as %arg0, %{{[0-9]+}} : {{.*}} -> tensor<3x4x2xf32>
  // NAMES: named.align_as {{.*}} -> tensor<3x4x2xf32, #named.dims<C, W, N>>{{$}}
  // ERASED: named.permute %arg0 [1, 2, 0] :
  %1 = named.align_as %x, %aligned : !x, tensor<3x4x2xf32> -> tensor<3x4x2xf32>
  // CHECK-NEXT: named.align_to %arg1 [N, C, W] : {{.*}} -> tensor<1x3x1xf32>
  // NAMES: named.align_to {{.*}} -> tensor<1x3x1xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.permute %arg1 [*, 0, *] :
  %2 = named.align_to %c [N, C, W] : !c -> tensor<1x3x1xf32>
  // CHECK-NEXT: named.permute %arg0 [W, *, 0, -2] : {{.*}} -> tensor<4x1x2x3xf32>
  // NAMES: named.permute {{.*}} -> tensor<4x1x2x3xf32, #named.dims<W, *, N, C>>{{$}}
  // ERASED: named.permute %arg0 [2, *, 0, 1] :
  %3 = named.permute %x [W, *, 0, -2] : !x -> tensor<4x1x2x3xf32>
  // CHECK-NEXT: named.transpose %arg0 [N, C] {note = "kept"} : {{.*}} -> tensor<3x2x4xf32>
  // NAMES: named.transpose {{.*}} -> tensor<3x2x4xf32, #named.dims<C, N, W>>{{$}}
  %4 = named.transpose %x [N, C] {note = "kept"} : !x -> tensor<3x2x4xf32>
  return
}
