// The syntax of the indexing ops, and the names that their rules infer.
// RUN: named-opt %s > %t.text
// RUN: FileCheck %s < %t.text
// RUN: named-opt %t.text | diff %t.text -
// RUN: named-opt %s --mlir-print-op-generic | named-opt | diff %t.text -
// RUN: named-opt %s --emit-bytecode | named-opt | diff %t.text -
// RUN: named-opt %s --named-verify | diff %t.text -
// RUN: named-opt %s --named-infer | FileCheck %s --check-prefix=NAMES
// RUN: named-opt %s --named-erase | FileCheck %s --check-prefix=ERASED

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>
!tokens = tensor<2x5xi64, #named.dims<B, T>>
!nc = tensor<2x3xf32, #named.dims<N, C>>
!labels = tensor<2xi64, #named.dims<N>>
!picks = tensor<2x5xi64, #named.dims<N, K>>
!mask = tensor<3xi1, #named.dims<C>>

// CHECK-LABEL: @reading(
// NAMES-LABEL: @reading(
// ERASED-LABEL: @reading(
func.func @reading(%x: !x, %tokens: !tokens, %index: tensor<2xi64>, %nc: !nc, %labels: !labels, %picks: !picks, %mask: !mask) {
  // CHECK-NEXT: named.lookup %arg0, %arg1 over [C] : {{.*}} -> tensor<2x2x5x4xf32>
  // NAMES: named.lookup {{.*}} -> tensor<2x2x5x4xf32, #named.dims<N, B, T, W>>{{$}}
  // ERASED: named.lookup %arg0, %arg1 over [1] :
  %0 = named.lookup %x, %tokens over [C] : !x, !tokens -> tensor<2x2x5x4xf32>
  // CHECK-NEXT: named.lookup %arg0, %arg2 over [C] wrap : {{.*}} -> tensor<2x2x4xf32>
  // NAMES: named.lookup {{.*}} -> tensor<2x2x4xf32, #named.dims<N, *, W>>{{$}}
  %1 = named.lookup %x, %index over [C] wrap : !x, tensor<2xi64> -> tensor<2x2x4xf32>
  // CHECK-NEXT: named.lookup %arg0, %arg2 over [C] padding_idx -1 scale_grad_by_freq : {{.*}} -> tensor<2x2x4xf32>
  // NAMES: named.lookup {{.*}} -> tensor<2x2x4xf32, #named.dims<N, *, W>>{{$}}
  %2 = named.lookup %x, %index over [C] padding_idx -1 scale_grad_by_freq : !x, tensor<2xi64> -> tensor<2x2x4xf32>
  // CHECK-NEXT: named.index_select %arg0, %arg2 over [-1] : {{.*}} -> tensor<2x3x2xf32>
  // NAMES: named.index_select {{.*}} -> tensor<2x3x2xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.index_select %arg0, %arg2 over [2] :
  %3 = named.index_select %x, %index over [-1] : !x, tensor<2xi64> -> tensor<2x3x2xf32>
  // CHECK-NEXT: named.gather %arg0, %arg2 over [C] batch [N] : {{.*}} -> tensor<2x4xf32>
  // NAMES: named.gather {{.*}} -> tensor<2x4xf32, #named.dims<N, W>>{{$}}
  // ERASED: named.gather %arg0, %arg2 over [1] batch [0] :
  %4 = named.gather %x, %index over [C] batch [N] : !x, tensor<2xi64> -> tensor<2x4xf32>
  // CHECK-NEXT: named.gather %arg3, %arg4 over [C] : {{.*}} -> tensor<2xf32>
  // NAMES: named.gather {{.*}} -> tensor<2xf32, #named.dims<N>>{{$}}
  // ERASED: named.gather %arg3, %arg4 over [1] batch [0] :
  %5 = named.gather %nc, %labels over [C] : !nc, !labels -> tensor<2xf32>
  // CHECK-NEXT: named.gather %arg3, %arg5 over [C] : {{.*}} -> tensor<2x5xf32>
  // NAMES: named.gather {{.*}} -> tensor<2x5xf32, #named.dims<N, K>>{{$}}
  // ERASED: named.gather %arg3, %arg5 over [1] :
  %6 = named.gather %nc, %picks over [C] : !nc, !picks -> tensor<2x5xf32>
  // CHECK-NEXT: named.masked_select %arg3, %arg6 : {{.*}} -> tensor<?xf32>
  // NAMES: named.masked_select {{.*}} -> tensor<?xf32>{{$}}
  %7 = named.masked_select %nc, %mask : !nc, !mask -> tensor<?xf32>
  return
}

// CHECK-LABEL: @writing(
// NAMES-LABEL: @writing(
// ERASED-LABEL: @writing(
func.func @writing(%x: !x, %all: tensor<2x3x4xi64>, %index: tensor<2xi64>, %v: tensor<f32>, %n: index) {
  // CHECK-NEXT: named.scatter_add %arg0, %arg1, %arg0 over [W] : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.scatter_add {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.scatter_add %arg0, %arg1, %arg0 over [2] :
  %0 = named.scatter_add %x, %all, %x over [W] : !x, tensor<2x3x4xi64>, !x -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.index_add %arg0, %arg2, %arg0 over [N] : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.index_add {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %1 = named.index_add %x, %index, %x over [N] : !x, tensor<2xi64>, !x -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.index_fill %arg0, %arg2, %arg3 over [W] : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.index_fill {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %2 = named.index_fill %x, %index, %v over [W] : !x, tensor<2xi64>, tensor<f32> -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.one_hot %arg2, %arg4 classes ? into K : {{.*}} -> tensor<2x?xi64>
  // NAMES: named.one_hot {{.*}} -> tensor<2x?xi64, #named.dims<*, K>>{{$}}
  // ERASED: named.one_hot %arg2, %arg4 classes ? :
  %3 = named.one_hot %index, %n classes ? into K : tensor<2xi64>, index -> tensor<2x?xi64>
  return
}

// CHECK-LABEL: @points(
// NAMES-LABEL: @points(
// ERASED-LABEL: @points(
func.func @points(%x: !x, %tokens: !tokens, %t: tensor<5xi64>, %values: tensor<5x1xf32, #named.dims<T, *>>, %places: tensor<2x3x4xi64>) {
  // CHECK-NEXT: named.index %arg0, %arg1, %arg2 over [W, N] : {{.*}} -> tensor<3x2x5xf32>
  // NAMES: named.index {{.*}} -> tensor<3x2x5xf32, #named.dims<C, B, T>>{{$}}
  // ERASED: named.index %arg0, %arg1, %arg2 over [2, 0]
  %0 = named.index %x, %tokens, %t over [W, N] : !x, !tokens, tensor<5xi64> -> tensor<3x2x5xf32>
  // CHECK-NEXT: named.index_put %arg0, %arg3, %arg1, %arg2 over [N, C] accumulate : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.index_put {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.index_put %arg0, %arg3, %arg1, %arg2 over [0, 1] accumulate
  %1 = named.index_put %x, %values, %tokens, %t over [N, C] accumulate : !x, tensor<5x1xf32, #named.dims<T, *>>, !tokens, tensor<5xi64> -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.scatter %arg0, %arg4, %arg0 over [C] : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.scatter {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.scatter %arg0, %arg4, %arg0 over [1]
  %2 = named.scatter %x, %places, %x over [C] : !x, tensor<2x3x4xi64>, !x -> tensor<2x3x4xf32>
  return
}

// CHECK-LABEL: @reducing_and_masks(
// NAMES-LABEL: @reducing_and_masks(
// ERASED-LABEL: @reducing_and_masks(
func.func @reducing_and_masks(%x: !x, %places: tensor<2x3x4xi64>, %nc: !nc, %mask: !mask) {
  // CHECK-NEXT: named.scatter_reduce %arg0, %arg1, %arg0 over [C] reduce "amax" exclude_self : {{.*}}tensor<2x3x4xf32>
  // NAMES: named.scatter_reduce {{.*}}tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.scatter_reduce %arg0, %arg1, %arg0 over [1] reduce "amax" exclude_self :
  %0 = named.scatter_reduce %x, %places, %x over [C] reduce "amax" exclude_self : !x, tensor<2x3x4xi64>, !x -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.masked_scatter %arg2, %arg3, %arg0 : {{.*}}tensor<2x3xf32>
  // NAMES: named.masked_scatter {{.*}}tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %1 = named.masked_scatter %nc, %mask, %x : !nc, !mask, !x -> tensor<2x3xf32>
  // CHECK-NEXT: named.nonzero %arg0 : {{.*}}tensor<?x3xi64>
  // NAMES: named.nonzero {{.*}}tensor<?x3xi64>{{$}}
  %2 = named.nonzero %x : !x -> tensor<?x3xi64>
  return
}

// CHECK-LABEL: @bags(
// NAMES-LABEL: @bags(
// ERASED-LABEL: @bags(
func.func @bags(%nc: !nc, %t: tensor<7xi64, #named.dims<T>>, %offsets: tensor<4xi64, #named.dims<B>>, %scales: tensor<7xf32>) {
  // CHECK-NEXT: named.embedding_bag %arg0, %arg1, %arg2, %arg3 mode "sum" padding_idx -1 : {{.*}}tensor<4x3xf32>
  // NAMES: named.embedding_bag {{.*}}tensor<4x3xf32, #named.dims<B, C>>{{$}}
  %0 = named.embedding_bag %nc, %t, %offsets, %scales mode "sum" padding_idx -1 : !nc, tensor<7xi64, #named.dims<T>>, tensor<4xi64, #named.dims<B>>, tensor<7xf32> -> tensor<4x3xf32>
  // CHECK-NEXT: named.embedding_bag %arg0, %arg1, %arg2 mode "mean" include_last_offset : {{.*}}tensor<3x3xf32>
  // NAMES: named.embedding_bag {{.*}}tensor<3x3xf32, #named.dims<*, C>>{{$}}
  %1 = named.embedding_bag %nc, %t, %offsets mode "mean" include_last_offset : !nc, tensor<7xi64, #named.dims<T>>, tensor<4xi64, #named.dims<B>> -> tensor<3x3xf32>
  // CHECK-NEXT: named.embedding_bag %arg0, %arg1, %arg2 mode "max" into K : {{.*}}tensor<4x3xf32>
  // NAMES: named.embedding_bag {{.*}}tensor<4x3xf32, #named.dims<K, C>>{{$}}
  // ERASED: named.embedding_bag %arg0, %arg1, %arg2 mode "max" :
  %2 = named.embedding_bag %nc, %t, %offsets mode "max" into K : !nc, tensor<7xi64, #named.dims<T>>, tensor<4xi64, #named.dims<B>> -> tensor<4x3xf32>
  return
}
