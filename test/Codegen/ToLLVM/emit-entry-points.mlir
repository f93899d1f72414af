// RUN: named-opt %s --named-emit-entry-points -split-input-file -verify-diagnostics | FileCheck %s

// CHECK: func.func private @exp_named_body({{.*}}linkage<internal>
// CHECK: llvm.func @main_named_entry(%arg0: !llvm.ptr, %arg1: !llvm.ptr) -> i32
// CHECK: call @exp_named_body
// CHECK: llvm.call @named_rt_export_scalar
func.func private @exp(%x: f32) -> f32 {
  return %x : f32
}
func.func @main(%x: f32) -> f32 {
  %y = call @exp(%x) : (f32) -> f32
  return %y : f32
}

// -----

// expected-error @below {{a public function cannot take or return 'tensor<4xf32>'}}
func.func @tensor(%x: tensor<4xf32>) {
  return
}
