// RUN: named-opt %s --named-tensor-cse | FileCheck %s

// CHECK: %[[A:.*]] = tensor.generate
// CHECK: %[[B:.*]] = tensor.generate
// CHECK: return %[[A]], %[[A]], %[[B]]
!t = tensor<4xf32>
func.func @captures(%u: f32, %v: f32) -> (!t, !t, !t) {
  %a = tensor.generate { ^bb0(%i: index): tensor.yield %u : f32 } : !t
  %b = tensor.generate { ^bb0(%i: index): tensor.yield %u : f32 } : !t
  %c = tensor.generate { ^bb0(%i: index): tensor.yield %v : f32 } : !t
  return %a, %b, %c : !t, !t, !t
}
