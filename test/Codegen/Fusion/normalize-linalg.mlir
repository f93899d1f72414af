// RUN: named-opt %s --named-normalize-linalg | FileCheck %s

// CHECK-LABEL: @unit_loop
// CHECK: linalg.generic {{.*}} iterator_types = ["parallel"]
// CHECK: math.exp
func.func @unit_loop(%x: tensor<1x8xf32>, %out: tensor<1x8xf32>) -> tensor<1x8xf32> {
  %y = linalg.exp ins(%x : tensor<1x8xf32>) outs(%out : tensor<1x8xf32>) -> tensor<1x8xf32>
  return %y : tensor<1x8xf32>
}

// CHECK-LABEL: @destination_is_input
// CHECK: %[[OUT:.*]] = tensor.empty
// CHECK: linalg.generic {{.*}} outs(%[[OUT]] :
func.func @destination_is_input(%x: tensor<8xf32>) -> tensor<8xf32> {
  %y = linalg.exp ins(%x : tensor<8xf32>) outs(%x : tensor<8xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}
