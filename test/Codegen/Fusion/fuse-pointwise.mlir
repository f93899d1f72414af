// RUN: named-opt %s --named-fuse-pointwise | FileCheck %s

!t = tensor<8x8xf32>
#id = affine_map<(i, j) -> (i, j)>
#pointwise = {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}

// CHECK-LABEL: @chain
// CHECK-NEXT: linalg.generic
// CHECK: math.exp
// CHECK-NEXT: math.tanh
// CHECK-NOT: linalg.generic
func.func @chain(%x: !t, %out: !t) -> !t {
  %a = linalg.generic #pointwise ins(%x : !t) outs(%out : !t) {
  ^bb0(%in: f32, %unused: f32):
    %r = math.exp %in : f32
    linalg.yield %r : f32
  } -> !t
  %b = linalg.generic #pointwise ins(%a : !t) outs(%out : !t) {
  ^bb0(%in: f32, %unused: f32):
    %r = math.tanh %in : f32
    linalg.yield %r : f32
  } -> !t
  return %b : !t
}

// CHECK-LABEL: @two_consumers
// CHECK-COUNT-2: linalg.generic
func.func @two_consumers(%x: !t, %out: !t) -> (!t, !t) {
  %a = linalg.generic #pointwise ins(%x : !t) outs(%out : !t) {
  ^bb0(%in: f32, %unused: f32):
    %r = math.exp %in : f32
    linalg.yield %r : f32
  } -> !t
  %b = linalg.generic #pointwise ins(%a : !t) outs(%out : !t) {
  ^bb0(%in: f32, %unused: f32):
    %r = math.tanh %in : f32
    linalg.yield %r : f32
  } -> !t
  return %a, %b : !t, !t
}
