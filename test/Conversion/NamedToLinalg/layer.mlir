// RUN: named-opt %s --convert-named-to-linalg --mlir-print-local-scope | FileCheck %s --implicit-check-not=named.dims

!x = tensor<2x8xf32, #named.dims<T, E>>
!e = tensor<8xf32, #named.dims<E>>

// Two sums, each with a step for its row, and one pass that writes the result.
// CHECK-LABEL: @layer_norm
// CHECK-NOT: tensor.empty() : tensor<2x8xf32>
// CHECK: iterator_types = ["parallel", "reduction"]
// CHECK: iterator_types = ["parallel"]
// CHECK: iterator_types = ["parallel", "reduction"]
// CHECK: iterator_types = ["parallel"]
// CHECK: math.sqrt
// CHECK: indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>]
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @layer_norm(%x: !x, %weight: !e) -> !x {
  %y = named.layer_norm %x, %weight over [E] : !x, !e -> !x
  return %y : !x
}

// CHECK-LABEL: @attention
// CHECK: iterator_types = ["parallel", "parallel", "reduction"]
// CHECK: arith.cmpi sle
// CHECK: arith.maximumf
// CHECK: math.exp
// CHECK: iterator_types = ["parallel", "parallel", "reduction"]
func.func @attention(%q: !x, %k: !x, %v: !x) -> !x {
  %y = named.attention %q, %k, %v causal : !x, !x, !x -> !x
  return %y : !x
}

// CHECK-LABEL: @cross_entropy
// CHECK: cf.assert %{{.*}}, "'named.cross_entropy' op has a target out of range for dimension 'E' of operand #0"
// CHECK-NOT: tensor.empty() : tensor<2x8xf32>
// CHECK: return
func.func @cross_entropy(%x: !x, %target: tensor<2xi64>) -> tensor<f32> {
  %y = named.cross_entropy %x, %target over [E] mean : !x, tensor<2xi64> -> tensor<f32>
  return %y : tensor<f32>
}
