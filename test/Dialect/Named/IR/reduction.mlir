// The syntax of the reductions and scans, and the names that their rules infer.
// RUN: named-opt %s > %t.text
// RUN: FileCheck %s < %t.text
// RUN: named-opt %t.text | diff %t.text -
// RUN: named-opt %s --mlir-print-op-generic | named-opt | diff %t.text -
// RUN: named-opt %s --emit-bytecode | named-opt | diff %t.text -
// RUN: named-opt %s --named-verify | diff %t.text -
// RUN: named-opt %s --named-infer | FileCheck %s --check-prefix=NAMES
// RUN: named-opt %s --named-erase | FileCheck %s --check-prefix=ERASED

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>
!keywords = tensor<1x1x1x1x1x1x1x1x1xi8, #named.dims<func, class, true, f32, i1, _, None, loc, x1>>

// CHECK-LABEL: @reducing(
// NAMES-LABEL: @reducing(
// ERASED-LABEL: @reducing(
func.func @reducing(%x: !x) {
  // CHECK-NEXT: named.sum %arg0 over [C, 2] keepdim : {{.*}} -> tensor<2x1x1xf32>
  // NAMES: named.sum {{.*}} -> tensor<2x1x1xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.sum %arg0 over [1, 2] keepdim :
  %0 = named.sum %x over [C, 2] keepdim : !x -> tensor<2x1x1xf32>
  // CHECK-NEXT: named.mean %arg0 : {{.*}} -> tensor<f32>
  // NAMES: named.mean {{.*}} -> tensor<f32>{{$}}
  %1 = named.mean %x : !x -> tensor<f32>
  // CHECK-NEXT: named.var %arg0 over [N] correction 0.0 : {{.*}} -> tensor<3x4xf32>
  // NAMES: named.var {{.*}} -> tensor<3x4xf32, #named.dims<C, W>>{{$}}
  %2 = named.var %x over [N] correction 0 : !x -> tensor<3x4xf32>
  // CHECK-NEXT: named.std %arg0 over [N] : {{.*}} -> tensor<3x4xf32>
  // NAMES: named.std {{.*}} -> tensor<3x4xf32, #named.dims<C, W>>{{$}}
  %3 = named.std %x over [N] : !x -> tensor<3x4xf32>
  // CHECK-NEXT: named.norm %arg0 over [C] keepdim p -inf : {{.*}} -> tensor<2x1x4xf32>
  // NAMES: named.norm {{.*}} -> tensor<2x1x4xf32, #named.dims<N, C, W>>{{$}}
  %4 = named.norm %x over [C] keepdim p -inf : !x -> tensor<2x1x4xf32>
  // CHECK-NEXT: named.sum %arg0 over [C] : {{.*}} -> tensor<2x4xf32>
  // NAMES: named.sum {{.*}} -> tensor<2x4xf32, #named.dims<N, W>>{{$}}
  %5 = named.sum %x over [C] : !x -> tensor<2x4xf32>
  // CHECK-NEXT: named.nansum %arg0 over [C] : {{.*}} -> tensor<2x4xf32>
  // NAMES: named.nansum {{.*}} -> tensor<2x4xf32, #named.dims<N, W>>{{$}}
  %6 = named.nansum %x over [C] : !x -> tensor<2x4xf32>
  // CHECK-NEXT: named.prod %arg0 over [C] : {{.*}} -> tensor<2x4xf32>
  // NAMES: named.prod {{.*}} -> tensor<2x4xf32, #named.dims<N, W>>{{$}}
  %7 = named.prod %x over [C] : !x -> tensor<2x4xf32>
  // CHECK-NEXT: named.mean %arg0 over [C] : {{.*}} -> tensor<2x4xf32>
  // NAMES: named.mean {{.*}} -> tensor<2x4xf32, #named.dims<N, W>>{{$}}
  %8 = named.mean %x over [C] : !x -> tensor<2x4xf32>
  // CHECK-NEXT: named.logsumexp %arg0 over [C] : {{.*}} -> tensor<2x4xf32>
  // NAMES: named.logsumexp {{.*}} -> tensor<2x4xf32, #named.dims<N, W>>{{$}}
  %9 = named.logsumexp %x over [C] : !x -> tensor<2x4xf32>
  // CHECK-NEXT: named.norm %arg0 over [C] : {{.*}} -> tensor<2x4xf32>
  // NAMES: named.norm {{.*}} -> tensor<2x4xf32, #named.dims<N, W>>{{$}}
  %10 = named.norm %x over [C] : !x -> tensor<2x4xf32>
  // CHECK-NEXT: named.any %arg0 over [N, W] : {{.*}} -> tensor<3xi1>
  // NAMES: named.any {{.*}} -> tensor<3xi1, #named.dims<C>>{{$}}
  %11 = named.any %x over [N, W] : !x -> tensor<3xi1>
  // CHECK-NEXT: named.all %arg0 over [N, W] : {{.*}} -> tensor<3xi1>
  // NAMES: named.all {{.*}} -> tensor<3xi1, #named.dims<C>>{{$}}
  %12 = named.all %x over [N, W] : !x -> tensor<3xi1>
  return
}

// CHECK-LABEL: @selecting(
// NAMES-LABEL: @selecting(
func.func @selecting(%x: !x, %n: index) {
  // CHECK-NEXT: named.max %arg0 over [W] : {{.*}} -> tensor<2x3xf32>, tensor<2x3xi64>
  // NAMES: named.max {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>, tensor<2x3xi64, #named.dims<N, C>>{{$}}
  %0:2 = named.max %x over [W] : !x -> tensor<2x3xf32>, tensor<2x3xi64>
  // CHECK-NEXT: named.min %arg0 over [W] : {{.*}} -> tensor<2x3xf32>, tensor<2x3xi64>
  // NAMES: named.min {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>, tensor<2x3xi64, #named.dims<N, C>>{{$}}
  %1:2 = named.min %x over [W] : !x -> tensor<2x3xf32>, tensor<2x3xi64>
  // CHECK-NEXT: named.median %arg0 over [W] : {{.*}} -> tensor<2x3xf32>, tensor<2x3xi64>
  // NAMES: named.median {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>, tensor<2x3xi64, #named.dims<N, C>>{{$}}
  %2:2 = named.median %x over [W] : !x -> tensor<2x3xf32>, tensor<2x3xi64>
  // CHECK-NEXT: named.nanmedian %arg0 over [W] : {{.*}} -> tensor<2x3xf32>, tensor<2x3xi64>
  // NAMES: named.nanmedian {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>, tensor<2x3xi64, #named.dims<N, C>>{{$}}
  %3:2 = named.nanmedian %x over [W] : !x -> tensor<2x3xf32>, tensor<2x3xi64>
  // CHECK-NEXT: named.mode %arg0 over [W] : {{.*}} -> tensor<2x3xf32>, tensor<2x3xi64>
  // NAMES: named.mode {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>, tensor<2x3xi64, #named.dims<N, C>>{{$}}
  %4:2 = named.mode %x over [W] : !x -> tensor<2x3xf32>, tensor<2x3xi64>
  // CHECK-NEXT: named.kthvalue %arg0 k 2 over [C] keepdim : {{.*}} -> tensor<2x1x4xf32>
  // NAMES: named.kthvalue {{.*}} -> tensor<2x1x4xf32, #named.dims<N, C, W>>{{$}}
  %5 = named.kthvalue %x k 2 over [C] keepdim : !x -> tensor<2x1x4xf32>
  // CHECK-NEXT: named.kthvalue %arg0, %arg1 k ? : {{.*}} -> tensor<f32>, tensor<i64>
  // NAMES: named.kthvalue {{.*}} -> tensor<f32>, tensor<i64>{{$}}
  %6:2 = named.kthvalue %x, %n k ? : !x, index -> tensor<f32>, tensor<i64>
  return
}

// CHECK-LABEL: @scanning(
// NAMES-LABEL: @scanning(
// ERASED-LABEL: @scanning(
func.func @scanning(%x: !x) {
  // CHECK-NEXT: named.cumsum %arg0 over [W] : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.cumsum {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %0 = named.cumsum %x over [W] : !x -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.cumprod %arg0 over [W] : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.cumprod {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %1 = named.cumprod %x over [W] : !x -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.logcumsumexp %arg0 over [W] : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.logcumsumexp {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %2 = named.logcumsumexp %x over [W] : !x -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.softmax %arg0 over [W] : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.softmax {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %3 = named.softmax %x over [W] : !x -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.log_softmax %arg0 over [W] : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.log_softmax {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %4 = named.log_softmax %x over [W] : !x -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.cummax %arg0 over [C] : {{.*}} -> tensor<2x3x4xf32>, tensor<2x3x4xi64>
  // NAMES: named.cummax {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>, tensor<2x3x4xi64, #named.dims<N, C, W>>{{$}}
  %5:2 = named.cummax %x over [C] : !x -> tensor<2x3x4xf32>, tensor<2x3x4xi64>
  // CHECK-NEXT: named.cummin %arg0 over [C] : {{.*}} -> tensor<2x3x4xf32>, tensor<2x3x4xi64>
  // NAMES: named.cummin {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>, tensor<2x3x4xi64, #named.dims<N, C, W>>{{$}}
  %6:2 = named.cummin %x over [C] : !x -> tensor<2x3x4xf32>, tensor<2x3x4xi64>
  // CHECK-NEXT: named.softmax %arg0 over [C, W] : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3x4xf32, #named.dims<N, C, W>>
  // NAMES: named.softmax {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.softmax %arg0 over [1, 2] :
  %7 = named.softmax %x over [C, W] : !x
  return
}

// CHECK-LABEL: @keywords_as_names(
// NAMES-LABEL: @keywords_as_names(
func.func @keywords_as_names(%keywords: !keywords) {
  // CHECK-NEXT: named.sum %arg0 over [func, class, true, f32, i1, _, None, loc, x1] : {{.*}} -> tensor<i8>
  // NAMES: named.sum {{.*}} -> tensor<i8>{{$}}
  %0 = named.sum %keywords over [func, class, true, f32, i1, _, None, loc, x1] : !keywords -> tensor<i8>
  return
}
