// RUN: named-opt %s --inline --named-verify | FileCheck %s

func.func private @plain(%x: tensor<2xf32>) -> tensor<2xf32> {
  %0 = named.exp %x : tensor<2xf32> -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

func.func private @names_in_attribute(%x: tensor<2xf32> {named.dims = #named.dims<N>}) -> tensor<f32> {
  %0 = named.sum %x over [N] : tensor<2xf32> -> tensor<f32>
  return %0 : tensor<f32>
}

// CHECK-LABEL: @main
// CHECK-NEXT: named.exp
// CHECK-NEXT: call @names_in_attribute
func.func @main(%x: tensor<2xf32>) -> tensor<f32> {
  %0 = call @plain(%x) : (tensor<2xf32>) -> tensor<2xf32>
  %1 = call @names_in_attribute(%0) : (tensor<2xf32>) -> tensor<f32>
  return %1 : tensor<f32>
}
