// RUN: named-opt %s --convert-named-to-linalg --mlir-print-local-scope | FileCheck %s --implicit-check-not=named.dims

!x = tensor<2x3xf32, #named.dims<N, C>>
!d = tensor<?xf32, #named.dims<C>>

// CHECK-LABEL: @unflatten
// CHECK: cf.assert %{{.*}}, "'named.unflatten' op cannot split dimension 'C' of operand #0 into the new sizes"
// CHECK: tensor.expand_shape %arg0 {{.*}} into tensor<?x4xf32>
func.func @unflatten(%x: !d) -> tensor<?x4xf32> {
  %y = named.unflatten %x C into [H = -1, D = 4] : !d -> tensor<?x4xf32>
  return %y : tensor<?x4xf32>
}

// CHECK-LABEL: @select
// CHECK: cf.assert %{{.*}}, "'named.select' op has an index out of range for dimension 'C' of operand #0"
// CHECK: tensor.extract_slice %arg0[2] [1] [1]
func.func @select(%x: !d) -> tensor<f32> {
  %y = named.select %x C at 2 : !d -> tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @cat
// CHECK: tensor.concat dim(1) %arg0, %arg1
func.func @cat(%a: !x, %b: !x) -> tensor<2x6xf32> {
  %y = named.cat %a, %b over [C] : !x, !x -> tensor<2x6xf32>
  return %y : tensor<2x6xf32>
}

// CHECK-LABEL: @flip
// CHECK: indexing_maps = [affine_map<(d0, d1) -> (d0, -d1 + 2)>, affine_map<(d0, d1) -> (d0, d1)>]
func.func @flip(%x: !x) -> !x {
  %y = named.flip %x over [C] : !x -> !x
  return %y : !x
}
