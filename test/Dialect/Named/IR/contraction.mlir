// The syntax of the contractions, and the names that their rules infer.
// RUN: named-opt %s > %t.text
// RUN: FileCheck %s < %t.text
// RUN: named-opt %t.text | diff %t.text -
// RUN: named-opt %s --mlir-print-op-generic | named-opt | diff %t.text -
// RUN: named-opt %s --emit-bytecode | named-opt | diff %t.text -
// RUN: named-opt %s --named-verify | diff %t.text -
// RUN: named-opt %s --named-infer | FileCheck %s --check-prefix=NAMES
// RUN: named-opt %s --named-erase | FileCheck %s --check-prefix=ERASED

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>
!w = tensor<4x4xf32, #named.dims<W, K>>
!k = tensor<4xf32, #named.dims<W>>
!keys = tensor<2x5x4xf32, #named.dims<N, S, W>>

// CHECK-LABEL: @by_position(
// NAMES-LABEL: @by_position(
func.func @by_position(%x: !x, %w: !w, %k: !k, %v: tensor<f32>) {
  // CHECK-NEXT: named.matmul %arg0, %arg1 : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.matmul {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, K>>{{$}}
  %0 = named.matmul %x, %w : !x, !w -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.matmul %arg0, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.matmul {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %1 = named.matmul %x, %k : !x, !k -> tensor<2x3xf32>
  // CHECK-NEXT: named.addmm %arg3, %arg0, %arg1 beta 0.5 alpha 2.0 : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.addmm {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, K>>{{$}}
  %2 = named.addmm %v, %x, %w alpha 2 beta 0.5 : tensor<f32>, !x, !w -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.rename %arg0 [C -> Q] : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.rename {{.*}} -> tensor<2x3x4xf32, #named.dims<N, Q, W>>{{$}}
  %renamed = named.rename %x [C -> Q] : !x -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.cdist %arg0, %{{[0-9]+}} p inf : {{.*}} -> tensor<2x3x3xf32>
  // NAMES: named.cdist {{.*}} -> tensor<2x3x3xf32, #named.dims<N, C, Q>>{{$}}
  %4 = named.cdist %x, %renamed p inf : !x, tensor<2x3x4xf32> -> tensor<2x3x3xf32>
  // CHECK-NEXT: named.einsum %arg0, %arg0 by "n...,n...->n" : {{.*}} -> tensor<2xf32>
  // NAMES: named.einsum {{.*}} -> tensor<2xf32, #named.dims<N>>{{$}}
  %5 = named.einsum %x, %x by "n...,n...->n" : !x, !x -> tensor<2xf32>
  // CHECK-NEXT: named.einsum %arg0, %arg1 by "ncw,wk->kn" : {{.*}} -> tensor<4x2xf32>
  // NAMES: named.einsum {{.*}} -> tensor<4x2xf32, #named.dims<K, N>>{{$}}
  %6 = named.einsum %x, %w by "ncw,wk->kn" : !x, !w -> tensor<4x2xf32>
  return
}

// CHECK-LABEL: @by_name(
// NAMES-LABEL: @by_name(
// ERASED-LABEL: @by_name(
func.func @by_name(%x: !x, %keys: !keys) {
  // CHECK-NEXT: named.contract %arg0, %arg0 over [N, W = W] : {{.*}} -> tensor<3xf32>
  // NAMES: named.contract {{.*}} -> tensor<3xf32, #named.dims<C>>{{$}}
  // ERASED: named.tensordot %arg0, %arg0 over [0 = 0, 2 = 2] batch [1 = 1] :
  %0 = named.contract %x, %x over [N, W = W] : !x, !x -> tensor<3xf32>
  // CHECK-NEXT: named.contract %arg0, %arg1 over [W] : {{.*}} -> tensor<2x3x5xf32>
  // NAMES: named.contract {{.*}} -> tensor<2x3x5xf32, #named.dims<N, C, S>>{{$}}
  // ERASED: named.tensordot %arg0, %arg1 over [2 = 2] batch [0 = 0] :
  %1 = named.contract %x, %keys over [W] : !x, !keys -> tensor<2x3x5xf32>
  // CHECK-NEXT: named.tensordot %arg0, %arg0 over [2 = 2, C] batch [0] : {{.*}} -> tensor<2xf32>
  // NAMES: named.tensordot {{.*}} -> tensor<2xf32, #named.dims<N>>{{$}}
  %2 = named.tensordot %x, %x over [2 = 2, C] batch [0] : !x, !x -> tensor<2xf32>
  return
}

// CHECK-LABEL: @pairs(
// NAMES-LABEL: @pairs(
// ERASED-LABEL: @pairs(
func.func @pairs(%w: !w) {
  // CHECK-NEXT: named.pdist %arg0 : {{.*}}tensor<6xf32>
  // NAMES: named.pdist {{.*}}tensor<6xf32>{{$}}
  %0 = named.pdist %w : !w -> tensor<6xf32>
  // CHECK-NEXT: named.pdist %arg0 p 0.5 into P : {{.*}}tensor<6xf32>
  // NAMES: named.pdist {{.*}}tensor<6xf32, #named.dims<P>>{{$}}
  // ERASED: named.pdist %arg0 p 0.5 :
  %1 = named.pdist %w p 0.5 into P : !w -> tensor<6xf32>
  return
}
