// RUN: named-opt %s --convert-named-to-linalg --mlir-print-local-scope | FileCheck %s --implicit-check-not=named.dims

!table = tensor<9x4xf32, #named.dims<V, E>>
!tokens = tensor<5xi64, #named.dims<T>>
!rows = tensor<5x4xf32, #named.dims<T, E>>

// One reduction checks all indices, so the kernel itself cannot fail.
// CHECK-LABEL: @lookup
// CHECK: iterator_types = ["reduction"]
// CHECK: arith.maxui
// CHECK-COUNT-2: cf.assert %{{.*}}, "'named.lookup' op has an index out of range for dimension 'V' of operand #0"
// CHECK: indexing_maps = [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d0, d1)>], iterator_types = ["parallel", "parallel"]
// CHECK-NOT: cf.assert
// CHECK: tensor.extract %arg0
func.func @lookup(%table: !table, %tokens: !tokens) -> !rows {
  %y = named.lookup %table, %tokens over [V] : !table, !tokens -> !rows
  return %y : !rows
}

// CHECK-LABEL: @index_add
// CHECK: cf.assert %{{.*}}, "'named.index_add' op has an index out of range for dimension 'V' of operand #0"
// CHECK: scf.forall
// CHECK: arith.addf
// CHECK: tensor.parallel_insert_slice
// CHECK: iterator_types = ["reduction", "parallel", "parallel"]
func.func @index_add(%table: !table, %tokens: !tokens, %rows: !rows) -> !table {
  %y = named.index_add %table, %tokens, %rows over [V] : !table, !tokens, !rows -> !table
  return %y : !table
}

// CHECK-LABEL: @masked_select
// CHECK: cf.assert %{{.*}}, "'named.masked_select' op needs dimension 0 of the result to have the size that the result type gives"
func.func @masked_select(%x: tensor<4xf32>, %mask: tensor<4xi1>) -> tensor<2xf32> {
  %y = named.masked_select %x, %mask : tensor<4xf32>, tensor<4xi1> -> tensor<2xf32>
  return %y : tensor<2xf32>
}
