// RUN: named-opt %s --named-bounded-inline | FileCheck %s

// CHECK-LABEL: func.func @main
// CHECK-NEXT: math.exp
// CHECK-NEXT: call @kept
// CHECK-NEXT: call @recursive
func.func @main(%x: f32) -> f32 {
  %a = call @small(%x) : (f32) -> f32
  %b = call @kept(%a) : (f32) -> f32
  %c = call @recursive(%b) : (f32) -> f32
  return %c : f32
}
func.func private @small(%x: f32) -> f32 {
  %y = math.exp %x : f32
  return %y : f32
}
func.func private @kept(%x: f32) -> f32 attributes {no_inline} {
  return %x : f32
}
func.func private @recursive(%x: f32) -> f32 {
  %y = call @recursive(%x) : (f32) -> f32
  return %y : f32
}
