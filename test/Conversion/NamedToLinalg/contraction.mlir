// RUN: named-opt %s --convert-named-to-linalg --mlir-print-local-scope | FileCheck %s --implicit-check-not=named.dims

!x = tensor<2x?xf32, #named.dims<N, K>>
!w = tensor<?x5xf32, #named.dims<K, M>>

// CHECK-LABEL: @matmul
// CHECK: cf.assert %{{.*}}, "'named.matmul' op needs equal sizes for dimension 'K' of operand #0 and dimension 'K' of operand #1"
// CHECK: indexing_maps = [affine_map<(d0, d1, d2) -> (d0, d2)>, affine_map<(d0, d1, d2) -> (d2, d1)>, affine_map<(d0, d1, d2) -> (d0, d1)>]
// CHECK-SAME: iterator_types = ["parallel", "parallel", "reduction"]
// CHECK: arith.mulf
// CHECK-NEXT: arith.addf
func.func @matmul(%x: !x, %w: !w) -> tensor<2x5xf32> {
  %y = named.matmul %x, %w : !x, !w -> tensor<2x5xf32>
  return %y : tensor<2x5xf32>
}

!half = tensor<4x4xf16>

// The factors stay in f16, and the sum is rounded only after the addend.
// CHECK-LABEL: @addmm
// CHECK: ins(%arg1, %arg2 : tensor<4x4xf16>, tensor<4x4xf16>) outs(%{{.*}} : tensor<4x4xf32>)
// CHECK-NOT: arith.truncf
// CHECK: iterator_types = ["parallel", "parallel"]
// CHECK: arith.addf
// CHECK-NEXT: arith.truncf
func.func @addmm(%c: !half, %a: !half, %b: !half) -> !half {
  %y = named.addmm %c, %a, %b : !half, !half, !half -> !half
  return %y : !half
}

!a = tensor<16x8xf32>
!b = tensor<8x32xf32>

// The pair that frees the most memory goes first.
// CHECK-LABEL: @einsum
// CHECK: %[[FIRST:.*]] = linalg.generic {{.*}} ins(%arg1, %arg2
// CHECK: ins(%arg0, %[[FIRST]]
func.func @einsum(%a: !a, %b: !b, %v: tensor<32xf32>) -> tensor<16xf32> {
  %y = named.einsum %a, %b, %v by "ij,jk,k->i" : !a, !b, tensor<32xf32> -> tensor<16xf32>
  return %y : tensor<16xf32>
}
