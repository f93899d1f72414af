// RUN: named-opt %s --named-assign-destinations | FileCheck %s

!t = tensor<8x8xf32>
#id = affine_map<(i, j) -> (i, j)>
#pointwise = {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}

// CHECK: %[[A:.*]] = linalg.generic {{.*}} ins(%arg0 :
// CHECK: %[[B:.*]] = linalg.generic {{.*}}} outs(%[[A]] :
// CHECK: %[[OWN:.*]] = tensor.empty
// CHECK-NEXT: linalg.generic {{.*}} ins(%[[B]] : {{.*}} outs(%[[OWN]] :
func.func @overwrites_last_use(%x: !t) -> (!t, !t) {
  %out = tensor.empty() : !t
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
  %c = linalg.generic #pointwise ins(%b : !t) outs(%out : !t) {
  ^bb0(%in: f32, %unused: f32):
    %r = math.absf %in : f32
    linalg.yield %r : f32
  } -> !t
  return %b, %c : !t, !t
}
