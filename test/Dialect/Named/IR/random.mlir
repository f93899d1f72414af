// The syntax of the random ops, and the names that their rules infer.
// RUN: named-opt %s > %t.text
// RUN: FileCheck %s < %t.text
// RUN: named-opt %t.text | diff %t.text -
// RUN: named-opt %s --mlir-print-op-generic | named-opt | diff %t.text -
// RUN: named-opt %s --emit-bytecode | named-opt | diff %t.text -
// RUN: named-opt %s --named-verify | diff %t.text -
// RUN: named-opt %s --named-infer | FileCheck %s --check-prefix=NAMES

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>
!partial = tensor<2x3xf32, #named.dims<N, *>>
!chances = tensor<3xf64, #named.dims<C>>

// CHECK-LABEL: @seeds(
// NAMES-LABEL: @seeds(
func.func @seeds(%x: !x, %p: tensor<f64>, %n: index, %i: tensor<i64>) {
  // CHECK-NEXT: named.normal %arg0, %arg1, %arg1 seed -3 : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.normal {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %0 = named.normal %x, %p, %p seed -3 : !x, tensor<f64>, tensor<f64> -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.dropout %arg0, %arg1, %arg2 seed ? : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.dropout {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %1 = named.dropout %x, %p, %n seed ? : !x, tensor<f64>, index -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.randint %arg0, %arg3, %arg3 seed 1 unbounded : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.randint {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %2 = named.randint %x, %i, %i seed 1 unbounded : !x, tensor<i64>, tensor<i64> -> tensor<2x3x4xf32>
  return
}

// CHECK-LABEL: @parameters_broadcast(
// NAMES-LABEL: @parameters_broadcast(
func.func @parameters_broadcast(%partial: !partial, %chances: !chances, %p: tensor<f64>) {
  // CHECK-NEXT: named.bernoulli %arg0, %arg1 seed 0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.bernoulli {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %0 = named.bernoulli %partial, %chances seed 0 : !partial, !chances -> tensor<2x3xf32>
  // CHECK-NEXT: named.exponential %arg0, %arg1 seed 0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.exponential {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %1 = named.exponential %partial, %chances seed 0 : !partial, !chances -> tensor<2x3xf32>
  // CHECK-NEXT: named.geometric %arg0, %arg1 seed 0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.geometric {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %2 = named.geometric %partial, %chances seed 0 : !partial, !chances -> tensor<2x3xf32>
  // CHECK-NEXT: named.dropout %arg0, %arg1 seed 0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.dropout {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %3 = named.dropout %partial, %chances seed 0 : !partial, !chances -> tensor<2x3xf32>
  // CHECK-NEXT: named.uniform %arg0, %arg2, %arg1 seed 0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.uniform {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %4 = named.uniform %partial, %p, %chances seed 0 : !partial, tensor<f64>, !chances -> tensor<2x3xf32>
  // CHECK-NEXT: named.normal %arg0, %arg2, %arg1 seed 0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.normal {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %5 = named.normal %partial, %p, %chances seed 0 : !partial, tensor<f64>, !chances -> tensor<2x3xf32>
  // CHECK-NEXT: named.log_normal %arg0, %arg2, %arg1 seed 0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.log_normal {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %6 = named.log_normal %partial, %p, %chances seed 0 : !partial, tensor<f64>, !chances -> tensor<2x3xf32>
  // CHECK-NEXT: named.cauchy %arg0, %arg2, %arg1 seed 0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.cauchy {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %7 = named.cauchy %partial, %p, %chances seed 0 : !partial, tensor<f64>, !chances -> tensor<2x3xf32>
  return
}

// CHECK-LABEL: @classes(
// NAMES-LABEL: @classes(
func.func @classes(%x: !x, %n: index) {
  // CHECK-NEXT: named.multinomial %arg0 over [C] samples 2 seed 7 into S : {{.*}}tensor<2x2x4xi64>
  // NAMES: named.multinomial {{.*}}tensor<2x2x4xi64, #named.dims<N, S, W>>{{$}}
  %0 = named.multinomial %x over [C] samples 2 seed 7 into S : !x -> tensor<2x2x4xi64>
  // CHECK-NEXT: named.multinomial %arg0, %arg1, %arg1 over [-1] samples ? replacement seed ? : {{.*}}tensor<2x3x?xi64>
  // NAMES: named.multinomial {{.*}}tensor<2x3x?xi64, #named.dims<N, C, *>>{{$}}
  %1 = named.multinomial %x, %n, %n over [-1] samples ? replacement seed ? : !x, index, index -> tensor<2x3x?xi64>
  return
}
