// RUN: named-opt %s --named-simplify | FileCheck %s

// CHECK-LABEL: @empty_view
// CHECK-NEXT: tensor.empty() : tensor<0xf32>
func.func @empty_view(%x: tensor<0x4xf32>) -> tensor<0xf32> {
  %y = tensor.collapse_shape %x [[0, 1]] : tensor<0x4xf32> into tensor<0xf32>
  return %y : tensor<0xf32>
}

// CHECK-LABEL: @after_failure
// CHECK-NEXT: llvm.call @named_rt_fail
// CHECK-NEXT: return
func.func @after_failure(%message: !llvm.ptr, %x: memref<f32>, %v: f32) {
  llvm.call @named_rt_fail(%message) : (!llvm.ptr) -> ()
  memref.store %v, %x[] : memref<f32>
  return
}
llvm.func @named_rt_fail(!llvm.ptr)

// CHECK-LABEL: @loop_changes_size
// CHECK: scf.for {{.*}} -> (tensor<?xf32>)
func.func @loop_changes_size(%x: tensor<4xf32>, %n: index) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %start = tensor.cast %x : tensor<4xf32> to tensor<?xf32>
  %y = scf.for %i = %c1 to %n step %c1 iter_args(%t = %start) -> tensor<?xf32> {
    %twice = tensor.concat dim(0) %t, %t : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %twice : tensor<?xf32>
  }
  return %y : tensor<?xf32>
}
