// RUN: named-opt %s --named-simplify | FileCheck %s

// CHECK-LABEL: @through_a_slice
// CHECK-NOT: tensor.extract_slice
// CHECK: tensor.insert_slice %{{.*}} into %arg0[1, %arg2, 0] [1, 1, 4] [1, 1, 1]
// CHECK-NEXT: return
func.func @through_a_slice(%x: tensor<2x9x4xf32>, %row: tensor<1x4xf32>, %at: index) -> tensor<2x9x4xf32> {
  %slice = tensor.extract_slice %x[1, 0, 0] [1, 9, 4] [1, 1, 1] : tensor<2x9x4xf32> to tensor<1x9x4xf32>
  %view = tensor.collapse_shape %slice [[0, 1], [2]] : tensor<1x9x4xf32> into tensor<9x4xf32>
  %new = tensor.insert_slice %row into %view[%at, 0] [1, 4] [1, 1] : tensor<1x4xf32> into tensor<9x4xf32>
  %back = tensor.expand_shape %new [[0, 1], [2]] output_shape [1, 9, 4] : tensor<9x4xf32> into tensor<1x9x4xf32>
  %y = tensor.insert_slice %back into %x[1, 0, 0] [1, 9, 4] [1, 1, 1] : tensor<1x9x4xf32> into tensor<2x9x4xf32>
  return %y : tensor<2x9x4xf32>
}

// CHECK-LABEL: @loop_through_a_transpose
// CHECK-NOT: linalg.transpose
// CHECK: scf.for %[[I:.*]] = {{.*}} iter_args(%[[STATE:.*]] = %arg0)
// CHECK: tensor.insert %arg1 into %[[STATE]][%arg2, %[[I]]]
// CHECK-NOT: linalg.transpose
func.func @loop_through_a_transpose(%x: tensor<9x4xf32>, %v: f32, %at: index, %n: index) -> tensor<9x4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %wide = tensor.empty() : tensor<4x9xf32>
  %view = linalg.transpose ins(%x : tensor<9x4xf32>) outs(%wide : tensor<4x9xf32>) permutation = [1, 0]
  %new = scf.for %i = %c0 to %n step %c1 iter_args(%state = %view) -> tensor<4x9xf32> {
    %next = tensor.insert %v into %state[%i, %at] : tensor<4x9xf32>
    scf.yield %next : tensor<4x9xf32>
  }
  %tall = tensor.empty() : tensor<9x4xf32>
  %y = linalg.transpose ins(%new : tensor<4x9xf32>) outs(%tall : tensor<9x4xf32>) permutation = [1, 0]
  return %y : tensor<9x4xf32>
}
