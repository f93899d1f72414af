// RUN: named-opt %s --named-lower-math-without-intrinsics -split-input-file -verify-diagnostics | FileCheck %s

// CHECK: call @expm1f
// CHECK-NEXT: math.sqrt
func.func @f(%x: f32) -> f32 {
  %a = math.expm1 %x : f32
  %b = math.sqrt %a : f32
  return %b : f32
}

// -----

func.func @quadruple(%x: f128) -> f128 {
  // expected-error @below {{failed to legalize operation 'math.erf'}}
  %y = math.erf %x : f128
  return %y : f128
}
