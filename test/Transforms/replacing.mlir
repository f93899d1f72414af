// What becomes of the function that a pass replaces, and of its callees.

// REQUIRES: compiler
// RUN: named-opt %s --named-grad=value --named-verify | FileCheck %s
// RUN: named-opt %s --named-vmap=dim=B --named-verify | FileCheck %s
// RUN: named-opt %s --named-shard=dim=C --named-verify | FileCheck %s

// This would be wrong without its caller's names.
// CHECK-NOT: @total
func.func private @total(%x: tensor<3xf32>) -> tensor<f32> {
  %y = func.call @shared(%x) : (tensor<3xf32>) -> tensor<3xf32>
  %s = named.sum %y over [C] : tensor<3xf32> -> tensor<f32>
  return %s : tensor<f32>
}

// CHECK: func.func private @shared
func.func private @shared(%x: tensor<3xf32>) -> tensor<3xf32> {
  return %x : tensor<3xf32>
}

func.func private @other(%x: tensor<3xf32>) {
  %y = func.call @shared(%x) : (tensor<3xf32>) -> tensor<3xf32>
  return
}

// CHECK:      func.func @main(%{{.*}}C>> {my.argument}) -> ({{.*}} {my.result}, tensor<{{.*}}R>>
// CHECK-SAME: attributes {llvm.emit_c_interface}
func.func @main(%x: tensor<3xf32> {my.argument, named.dims = #named.dims<C>})
    -> (tensor<f32> {my.result}, tensor<2xf32> {named.dims = #named.dims<R>})
    attributes {llvm.emit_c_interface} {
  %s = func.call @total(%x) : (tensor<3xf32>) -> tensor<f32>
  %z = named.zeros : tensor<2xf32>
  return %s, %z : tensor<f32>, tensor<2xf32>
}
