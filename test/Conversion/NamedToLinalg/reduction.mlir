// RUN: named-opt %s --convert-named-to-linalg --mlir-print-local-scope | FileCheck %s --implicit-check-not=named.dims

!x = tensor<2x?xf32, #named.dims<N, C>>
!n = tensor<2xf32, #named.dims<N>>

// f16 accumulates in f32.
// CHECK-LABEL: @sum
// CHECK: indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>], iterator_types = ["reduction", "parallel"]
// CHECK: arith.addf {{.*}} : f32
// CHECK: iterator_types = ["parallel"]
// CHECK: arith.truncf
func.func @sum(%x: tensor<2x3xf16>) -> tensor<3xf16> {
  %y = named.sum %x over [0] : tensor<2x3xf16> -> tensor<3xf16>
  return %y : tensor<3xf16>
}

// CHECK-LABEL: @max
// CHECK: cf.assert %{{.*}}, "'named.max' op needs dimension 'C' of operand #0 to have a size over 0"
// CHECK: indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d0)>], iterator_types = ["parallel", "reduction"]
// CHECK: arith.maximumf
func.func @max(%x: !x) -> !n {
  %y = named.max %x over [C] : !x -> !n
  return %y : !n
}

// A composite op's casts and squares are computed inside its sums.
// CHECK-LABEL: @var
// CHECK-NOT: tensor<2x?xf64>
// CHECK: iterator_types = ["parallel", "reduction"]
// CHECK: arith.extf {{.*}} : f32 to f64
// CHECK-NOT: tensor<2x?xf64>
// CHECK: iterator_types = ["parallel", "reduction"]
// CHECK: %[[GAP:.*]] = arith.subf
// CHECK-NEXT: arith.mulf %[[GAP]], %[[GAP]] : f64
func.func @var(%x: !x) -> !n {
  %y = named.var %x over [C] : !x -> !n
  return %y : !n
}

// CHECK-LABEL: @cumsum
// CHECK: scf.forall
// CHECK: scf.for
// CHECK: arith.addf {{.*}} : f64
func.func @cumsum(%x: !x) -> !x {
  %y = named.cumsum %x over [C] : !x -> !x
  return %y : !x
}
