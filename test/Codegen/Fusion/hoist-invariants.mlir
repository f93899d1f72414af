// RUN: named-opt %s --named-hoist-invariants | FileCheck %s

#id = affine_map<(i) -> (i)>
#map = {indexing_maps = [#id, #id], iterator_types = ["parallel"]}

// CHECK-LABEL: @only_what_no_trip_changes
// CHECK: math.exp
// CHECK: scf.for
// CHECK-NOT: math.exp
// CHECK: math.sin
func.func @only_what_no_trip_changes(%w: tensor<4xf32>, %n: index) -> (tensor<4xf32>, tensor<4xf32>) {
  %r:2 = scf.for %i = %n to %n step %n iter_args(%h = %w, %g = %w) -> (tensor<4xf32>, tensor<4xf32>) {
    %e = tensor.empty() : tensor<4xf32>
    %a = linalg.generic #map ins(%w : tensor<4xf32>) outs(%e : tensor<4xf32>) {
    ^bb0(%x: f32, %o: f32):
      %y = math.exp %x : f32
      linalg.yield %y : f32
    } -> tensor<4xf32>
    %b = linalg.generic #map ins(%h : tensor<4xf32>) outs(%e : tensor<4xf32>) {
    ^bb0(%x: f32, %o: f32):
      %y = math.sin %x : f32
      linalg.yield %y : f32
    } -> tensor<4xf32>
    scf.yield %b, %a : tensor<4xf32>, tensor<4xf32>
  }
  return %r#0, %r#1 : tensor<4xf32>, tensor<4xf32>
}

// A loop of no trips must not divide by 0.
// CHECK-LABEL: @not_what_may_fail
// CHECK: scf.for
// CHECK: arith.divsi
func.func @not_what_may_fail(%w: tensor<4xi32>, %n: index) -> tensor<4xi32> {
  %r = scf.for %i = %n to %n step %n iter_args(%h = %w) -> tensor<4xi32> {
    %e = tensor.empty() : tensor<4xi32>
    %a = linalg.generic #map ins(%w : tensor<4xi32>) outs(%e : tensor<4xi32>) {
    ^bb0(%x: i32, %o: i32):
      %y = arith.divsi %x, %x : i32
      linalg.yield %y : i32
    } -> tensor<4xi32>
    scf.yield %a : tensor<4xi32>
  }
  return %r : tensor<4xi32>
}
