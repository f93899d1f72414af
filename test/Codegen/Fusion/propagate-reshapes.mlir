// RUN: named-opt %s --named-propagate-reshapes | FileCheck %s

!t = tensor<8x8xf32>
#id = affine_map<(i, j) -> (i, j)>
#id3 = affine_map<(i, j, k) -> (i, j, k)>
#pointwise = {indexing_maps = [#id, #id], iterator_types = ["parallel", "parallel"]}

// CHECK-LABEL: @between_pointwise_ops
// CHECK: %[[EXP:.*]] = linalg.generic
// CHECK: %[[TANH:.*]] = linalg.generic {{.*}} ins(%[[EXP]] : tensor<8x2x4xf32>)
// CHECK: tensor.collapse_shape %[[TANH]]
func.func @between_pointwise_ops(%x: tensor<8x2x4xf32>, %out: !t) -> !t {
  %a = linalg.generic {indexing_maps = [#id3, #id3], iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%x : tensor<8x2x4xf32>) outs(%x : tensor<8x2x4xf32>) {
  ^bb0(%in: f32, %unused: f32):
    %r = math.exp %in : f32
    linalg.yield %r : f32
  } -> tensor<8x2x4xf32>
  %flat = tensor.collapse_shape %a [[0], [1, 2]] : tensor<8x2x4xf32> into !t
  %b = linalg.generic #pointwise ins(%flat : !t) outs(%out : !t) {
  ^bb0(%in: f32, %unused: f32):
    %r = math.tanh %in : f32
    linalg.yield %r : f32
  } -> !t
  return %b : !t
}
