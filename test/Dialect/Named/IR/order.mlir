// The syntax of the sorting ops, and the names that their rules infer.
// RUN: named-opt %s > %t.text
// RUN: FileCheck %s < %t.text
// RUN: named-opt %t.text | diff %t.text -
// RUN: named-opt %s --mlir-print-op-generic | named-opt | diff %t.text -
// RUN: named-opt %s --emit-bytecode | named-opt | diff %t.text -
// RUN: named-opt %s --named-verify | diff %t.text -
// RUN: named-opt %s --named-infer | FileCheck %s --check-prefix=NAMES
// RUN: named-opt %s --named-erase | FileCheck %s --check-prefix=ERASED

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// CHECK-LABEL: @sorting(
// NAMES-LABEL: @sorting(
// ERASED-LABEL: @sorting(
func.func @sorting(%x: !x, %n: index) {
  // CHECK-NEXT: named.sort %arg0 over [C] descending : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3x4xf32, #named.dims<N, C, W>>
  // NAMES: named.sort {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.sort %arg0 over [1] descending :
  %0 = named.sort %x over [C] descending : !x
  // CHECK-NEXT: named.sort %arg0 over [-1] : {{.*}} -> tensor<2x3x4xf32>, tensor<2x3x4xi64>
  // NAMES: named.sort {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>, tensor<2x3x4xi64, #named.dims<N, C, W>>{{$}}
  // ERASED: named.sort %arg0 over [2] :
  %1:2 = named.sort %x over [-1] : !x -> tensor<2x3x4xf32>, tensor<2x3x4xi64>
  // CHECK-NEXT: named.topk %arg0 k 1 over [C] least : {{.*}} -> tensor<2x1x4xf32>, tensor<2x1x4xi64>
  // NAMES: named.topk {{.*}} -> tensor<2x1x4xf32, #named.dims<N, C, W>>, tensor<2x1x4xi64, #named.dims<N, C, W>>{{$}}
  // ERASED: named.topk %arg0 k 1 over [1] least :
  %2:2 = named.topk %x k 1 over [C] least : !x -> tensor<2x1x4xf32>, tensor<2x1x4xi64>
  // CHECK-NEXT: named.topk %arg0, %arg1 k ? over [W] : {{.*}} -> tensor<2x3x?xf32>
  // NAMES: named.topk {{.*}} -> tensor<2x3x?xf32, #named.dims<N, C, W>>{{$}}
  %3 = named.topk %x, %n k ? over [W] : !x, index -> tensor<2x3x?xf32>
  return
}

// CHECK-LABEL: @searching(
// NAMES-LABEL: @searching(
// ERASED-LABEL: @searching(
func.func @searching(%x: !x, %v: tensor<2x5x4xf32, #named.dims<*, P, W>>) {
  // CHECK-NEXT: named.searchsorted %arg0, %arg1 over [C] : {{.*}}tensor<2x5x4xi64>
  // NAMES: named.searchsorted {{.*}}tensor<2x5x4xi64, #named.dims<N, P, W>>{{$}}
  // ERASED: named.searchsorted %arg0, %arg1 over [1] :
  %0 = named.searchsorted %x, %v over [C] : !x, tensor<2x5x4xf32, #named.dims<*, P, W>> -> tensor<2x5x4xi64>
  return
}
