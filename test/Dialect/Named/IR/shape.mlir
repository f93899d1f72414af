// The syntax of the shape ops, and the names that their rules infer.
// RUN: named-opt %s > %t.text
// RUN: FileCheck %s < %t.text
// RUN: named-opt %t.text | diff %t.text -
// RUN: named-opt %s --mlir-print-op-generic | named-opt | diff %t.text -
// RUN: named-opt %s --emit-bytecode | named-opt | diff %t.text -
// RUN: named-opt %s --named-verify | diff %t.text -
// RUN: named-opt %s --named-infer | FileCheck %s --check-prefix=NAMES
// RUN: named-opt %s --named-erase | FileCheck %s --check-prefix=ERASED

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>
!unit = tensor<2x1xf32, #named.dims<N, C>>
!nc = tensor<2x3xf32, #named.dims<N, C>>
!c = tensor<3xf32, #named.dims<C>>
!partial = tensor<2x3xf32, #named.dims<N, *>>
!h = tensor<5xi1, #named.dims<H>>

// CHECK-LABEL: @reshaping(
// NAMES-LABEL: @reshaping(
// ERASED-LABEL: @reshaping(
func.func @reshaping(%x: !x, %n: index, %unit: !unit, %nc: !nc, %plain: tensor<2x3xf32>) {
  // CHECK-NEXT: named.flatten %arg0 [C, W] into F : {{.*}} -> tensor<2x12xf32>
  // NAMES: named.flatten {{.*}} -> tensor<2x12xf32, #named.dims<N, F>>{{$}}
  // ERASED: named.flatten %arg0 [1, 2] into * :
  %flat = named.flatten %x [C, W] into F : !x -> tensor<2x12xf32>
  // CHECK-NEXT: named.flatten %arg0 [N, ..., -1] into * : {{.*}} -> tensor<24xf32>
  // NAMES: named.flatten {{.*}} -> tensor<24xf32>{{$}}
  %1 = named.flatten %x [N, ..., -1] into * : !x -> tensor<24xf32>
  // CHECK-NEXT: named.unflatten %{{[0-9]+}}, %arg1 F into [C = 3, * = ?, W = -1] : {{.*}} -> tensor<2x3x?x?xf32>
  // NAMES: named.unflatten {{.*}} -> tensor<2x3x?x?xf32, #named.dims<N, C, *, W>>{{$}}
  %2 = named.unflatten %flat, %n F into [C = 3, * = ?, W = -1] : tensor<2x12xf32>, index -> tensor<2x3x?x?xf32>
  // CHECK-NEXT: named.squeeze %arg0 : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3x4xf32, #named.dims<N, C, W>>
  // NAMES: named.squeeze {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %3 = named.squeeze %x : !x
  // CHECK-NEXT: named.squeeze %arg0 [C] : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.squeeze {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %4 = named.squeeze %x [C] : !x -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.squeeze %arg2 [C] : {{.*}} -> tensor<2xf32>
  // NAMES: named.squeeze {{.*}} -> tensor<2xf32, #named.dims<N>>{{$}}
  // ERASED: named.squeeze %arg2 [1] :
  %5 = named.squeeze %unit [C] : !unit -> tensor<2xf32>
  // CHECK-NEXT: named.unsqueeze %arg3 at C into U : {{.*}} -> tensor<2x1x3xf32>
  // NAMES: named.unsqueeze {{.*}} -> tensor<2x1x3xf32, #named.dims<N, U, C>>{{$}}
  // ERASED: named.permute %arg3 [0, *, 1] :
  %6 = named.unsqueeze %nc at C into U : !nc -> tensor<2x1x3xf32>
  // CHECK-NEXT: named.reshape %arg4, %arg1 to [?, 1, -1] : {{.*}} -> tensor<?x1x?xf32>
  // NAMES: named.reshape {{.*}} -> tensor<?x1x?xf32>{{$}}
  %7 = named.reshape %plain, %n to [?, 1, -1] : tensor<2x3xf32>, index -> tensor<?x1x?xf32>
  return
}

// CHECK-LABEL: @broadcasting(
// NAMES-LABEL: @broadcasting(
func.func @broadcasting(%x: !x, %n: index, %c: !c, %partial: !partial) {
  // CHECK-NEXT: named.expand %arg0, %arg1 to [?, 2, -1, -1] : {{.*}} -> tensor<?x2x3x4xf32>
  // NAMES: named.expand {{.*}} -> tensor<?x2x3x4xf32, #named.dims<*, N, C, W>>{{$}}
  %0 = named.expand %x, %n to [?, 2, -1, -1] : !x, index -> tensor<?x2x3x4xf32>
  // CHECK-NEXT: named.expand_as %arg2, %arg3 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.expand_as {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %1 = named.expand_as %c, %partial : !c, !partial -> tensor<2x3xf32>
  return
}

// CHECK-LABEL: @slicing(
// NAMES-LABEL: @slicing(
// ERASED-LABEL: @slicing(
func.func @slicing(%x: !x, %n: index) {
  // CHECK-NEXT: named.select %arg0 C at -1 : {{.*}} -> tensor<2x4xf32>
  // NAMES: named.select {{.*}} -> tensor<2x4xf32, #named.dims<N, W>>{{$}}
  // ERASED: named.select %arg0 1 at -1 :
  %0 = named.select %x C at -1 : !x -> tensor<2x4xf32>
  // CHECK-NEXT: named.slice %arg0, %arg1 -1 from 1 to ? step 2 : {{.*}} -> tensor<2x3x?xf32>
  // NAMES: named.slice {{.*}} -> tensor<2x3x?xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.slice %arg0, %arg1 2 from 1 to ? step 2 :
  %1 = named.slice %x, %n -1 from 1 to ? step 2 : !x, index -> tensor<2x3x?xf32>
  // CHECK-NEXT: named.narrow %arg0 W from 1 length 2 : {{.*}} -> tensor<2x3x2xf32>
  // NAMES: named.narrow {{.*}} -> tensor<2x3x2xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.narrow %arg0 2 from 1 length 2 :
  %2 = named.narrow %x W from 1 length 2 : !x -> tensor<2x3x2xf32>
  // CHECK-NEXT: named.diagonal %arg0 [C, W] offset -1 into D : {{.*}} -> tensor<2x2xf32>
  // NAMES: named.diagonal {{.*}} -> tensor<2x2xf32, #named.dims<N, D>>{{$}}
  // ERASED: named.diagonal %arg0 [1, 2] offset -1 :
  %3 = named.diagonal %x [C, W] offset -1 into D : !x -> tensor<2x2xf32>
  // CHECK-NEXT: named.size %arg0 W : {{.*}} -> index
  %4 = named.size %x W : !x -> index
  return
}

// CHECK-LABEL: @joining(
// NAMES-LABEL: @joining(
// ERASED-LABEL: @joining(
func.func @joining(%x: !x, %plain: tensor<2x3xf32>, %nc: !nc) {
  // CHECK-NEXT: named.cat %arg0, %arg0 over [N] : {{.*}} -> tensor<4x3x4xf32>
  // NAMES: named.cat {{.*}} -> tensor<4x3x4xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.cat %arg0, %arg0 over [0] :
  %0 = named.cat %x, %x over [N] : !x, !x -> tensor<4x3x4xf32>
  // CHECK-NEXT: named.cat %arg1, %arg2 over [C] : {{.*}} -> tensor<2x6xf32>
  // NAMES: named.cat {{.*}} -> tensor<2x6xf32, #named.dims<N, C>>{{$}}
  // ERASED: named.cat %arg1, %arg2 over [1] :
  %1 = named.cat %plain, %nc over [C] : tensor<2x3xf32>, !nc -> tensor<2x6xf32>
  // CHECK-NEXT: named.stack %arg2, %arg1 at -1 into S : {{.*}} -> tensor<2x3x2xf32>
  // NAMES: named.stack {{.*}} -> tensor<2x3x2xf32, #named.dims<N, C, S>>{{$}}
  // ERASED: named.stack %arg2, %arg1 at 2 :
  %2 = named.stack %nc, %plain at -1 into S : !nc, tensor<2x3xf32> -> tensor<2x3x2xf32>
  return
}

// CHECK-LABEL: @rearranging(
// NAMES-LABEL: @rearranging(
// ERASED-LABEL: @rearranging(
func.func @rearranging(%nc: !nc, %h: !h, %n: index) {
  // CHECK-NEXT: named.movedim %arg0 [N] to [-1] : {{.*}} -> tensor<3x2xf32>
  // NAMES: named.movedim {{.*}} -> tensor<3x2xf32, #named.dims<C, N>>{{$}}
  // ERASED: named.permute %arg0 [1, 0] :
  %0 = named.movedim %nc [N] to [-1] : !nc -> tensor<3x2xf32>
  // CHECK-NEXT: named.align_tensors %arg0, %arg1 place 1 outer : {{.*}} -> tensor<1x2x3xf32>
  // NAMES: named.align_tensors {{.*}} -> tensor<1x2x3xf32, #named.dims<H, N, C>>{{$}}
  // ERASED: named.permute %arg0 [*, 0, 1] :
  %1 = named.align_tensors %nc, %h place 1 outer : !nc, !h -> tensor<1x2x3xf32>
  // CHECK-NEXT: named.flip %arg0 over [C, 0] : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.flip {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  // ERASED: named.flip %arg0 over [1, 0] :
  %2 = named.flip %nc over [C, 0] : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.roll %arg0, %arg2 over [C, N] by [?, -2] : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.roll {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  // ERASED: named.roll %arg0, %arg2 over [1, 0] by [?, -2] :
  %3 = named.roll %nc, %n over [C, N] by [?, -2] : !nc, index -> tensor<2x3xf32>
  // CHECK-NEXT: named.roll %arg0 by [1] : tensor<2x3xf32, #named.dims<N, C>> -> tensor<2x3xf32, #named.dims<N, C>>
  // NAMES: named.roll {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %4 = named.roll %nc by [1] : !nc
  // CHECK-NEXT: named.tril %arg0 : tensor<2x3xf32, #named.dims<N, C>> -> tensor<2x3xf32, #named.dims<N, C>>
  // NAMES: named.tril {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %5 = named.tril %nc : !nc
  // CHECK-NEXT: named.triu %arg0, %arg2 diagonal ? : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.triu {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %6 = named.triu %nc, %n diagonal ? : !nc, index -> tensor<2x3xf32>
  return
}

// CHECK-LABEL: @copies(
// NAMES-LABEL: @copies(
// ERASED-LABEL: @copies(
func.func @copies(%x: !x, %part: tensor<2x3x2xf32, #named.dims<*, C, T>>, %n: index) {
  // CHECK-NEXT: named.repeat %arg0, %arg2 over [W, 0] by [2, ?] : {{.*}} -> tensor<?x3x8xf32>
  // NAMES: named.repeat {{.*}} -> tensor<?x3x8xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.repeat %arg0, %arg2 over [2, 0] by [2, ?]
  %0 = named.repeat %x, %n over [W, 0] by [2, ?] : !x, index -> tensor<?x3x8xf32>
  // CHECK-NEXT: named.repeat_interleave %arg0 over [C] by [0] : {{.*}} -> tensor<2x0x4xf32>
  // NAMES: named.repeat_interleave {{.*}} -> tensor<2x0x4xf32, #named.dims<N, C, W>>{{$}}
  %1 = named.repeat_interleave %x over [C] by [0] : !x -> tensor<2x0x4xf32>
  // CHECK-NEXT: named.slice_scatter %arg0, %arg1 W : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.slice_scatter {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %2 = named.slice_scatter %x, %part W : !x, tensor<2x3x2xf32, #named.dims<*, C, T>> -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.slice_scatter %arg0, %arg1, %arg2 W from ? step 2 : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.slice_scatter {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.slice_scatter %arg0, %arg1, %arg2 2 from ? step 2
  %3 = named.slice_scatter %x, %part, %n W from ? step 2 : !x, tensor<2x3x2xf32, #named.dims<*, C, T>>, index -> tensor<2x3x4xf32>
  return
}
