// The syntax of the creation ops, and the names that their rules infer.
// RUN: named-opt %s > %t.text
// RUN: FileCheck %s < %t.text
// RUN: named-opt %t.text | diff %t.text -
// RUN: named-opt %s --mlir-print-op-generic | named-opt | diff %t.text -
// RUN: named-opt %s --emit-bytecode | named-opt | diff %t.text -
// RUN: named-opt %s --named-verify | diff %t.text -
// RUN: named-opt %s --named-infer | FileCheck %s --check-prefix=NAMES

// CHECK-LABEL: @fills(
func.func @fills(%n: index) {
  // CHECK-NEXT: named.zeros : tensor<2x3xf32, #named.dims<N, C>>
  %0 = named.zeros : tensor<2x3xf32, #named.dims<N, C>>
  // CHECK-NEXT: named.ones : tensor<3xi8, #named.dims<C>>
  %1 = named.ones : tensor<3xi8, #named.dims<C>>
  // CHECK-NEXT: named.empty %arg0, %arg0 : index, index -> tensor<?x0x?xi1>
  %2 = named.empty %n, %n : index, index -> tensor<?x0x?xi1>
  // CHECK-NEXT: named.full %arg0 -9223372036854775808 : index -> tensor<?xi64>
  %3 = named.full %n -9223372036854775808 : index -> tensor<?xi64>
  // CHECK-NEXT: named.full 0.1 : tensor<f64>
  %4 = named.full 0.1 : tensor<f64>
  // CHECK-NEXT: named.full 1.0e+300 : tensor<f64>
  %5 = named.full 1.0e300 : tensor<f64>
  // CHECK-NEXT: named.full -0.0 : tensor<f64>
  %6 = named.full -0.0 : tensor<f64>
  // CHECK-NEXT: named.full -inf : tensor<bf16>
  %7 = named.full -inf : tensor<bf16>
  // CHECK-NEXT: named.full nan : tensor<f16>
  %8 = named.full nan : tensor<f16>
  // CHECK-NEXT: named.full 1 : tensor<i1>
  %9 = named.full true : tensor<i1>
  // CHECK-NEXT: named.constant dense<[1, 200]> : tensor<2xui8, #named.dims<C>>
  %10 = named.constant dense<[1, 200]> : tensor<2xui8, #named.dims<C>>
  return
}

// CHECK-LABEL: @random(
func.func @random(%n: index) {
  // CHECK-NEXT: named.rand seed 42 : tensor<2xf32>
  %0 = named.rand seed 42 : tensor<2xf32>
  // CHECK-NEXT: named.randn %arg0 seed ? : index -> tensor<2xf32>
  %1 = named.randn %n seed ? : index -> tensor<2xf32>
  return
}

// CHECK-LABEL: @ranges(
// NAMES-LABEL: @ranges(
func.func @ranges(%n: index, %p: tensor<f64>) {
  // CHECK-NEXT: named.arange : tensor<3xi64, #named.dims<T>>
  %0 = named.arange : tensor<3xi64, #named.dims<T>>
  // CHECK-NEXT: named.arange %arg0, %arg0 from ? step -2 : index, index -> tensor<?xf16>
  %1 = named.arange %n, %n from ? step -2 : index, index -> tensor<?xf16>
  // CHECK-NEXT: named.eye %arg0 : index -> tensor<?x2xi1>
  %2 = named.eye %n : index -> tensor<?x2xi1>
  // CHECK-NEXT: named.linspace %arg1, %arg1, %arg0 : {{.*}} -> tensor<?xf32>
  // NAMES: named.linspace {{.*}} -> tensor<?xf32>{{$}}
  %3 = named.linspace %p, %p, %n : tensor<f64>, tensor<f64>, index -> tensor<?xf32>
  return
}

// CHECK-LABEL: @names_flow_on(
// NAMES-LABEL: @names_flow_on(
func.func @names_flow_on() {
  // CHECK-NEXT: named.ones : tensor<2x3xf32, #named.dims<N, C>>
  %ones = named.ones : tensor<2x3xf32, #named.dims<N, C>>
  // CHECK-NEXT: named.neg %{{[0-9]+}} : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.neg {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %1 = named.neg %ones : tensor<2x3xf32, #named.dims<N, C>> -> tensor<2x3xf32>
  return
}

// CHECK-LABEL: @permutations(
// NAMES-LABEL: @permutations(
func.func @permutations(%n: index, %seed: index) {
  // CHECK-NEXT: named.randperm seed 7 : {{.*}}tensor<5xi64>
  // NAMES: named.randperm {{.*}}tensor<5xi64>{{$}}
  %0 = named.randperm seed 7 : tensor<5xi64>
  // CHECK-NEXT: named.randperm %arg0, %arg1 seed ? : {{.*}}tensor<?xf32>
  // NAMES: named.randperm {{.*}}tensor<?xf32>{{$}}
  %1 = named.randperm %n, %seed seed ? : index, index -> tensor<?xf32>
  return
}
