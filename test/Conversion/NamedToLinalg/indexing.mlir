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

// A few rows are added in place.
// CHECK-LABEL: @index_add(
// CHECK: cf.assert %{{.*}}, "'named.index_add' op has an index out of range for dimension 'V' of operand #0"
// CHECK: %[[SUM:.*]] = scf.forall {{.*}} shared_outs(%{{.*}} = %arg0)
// CHECK: arith.addf
// CHECK: tensor.parallel_insert_slice
// CHECK-NOT: linalg
// CHECK: return %[[SUM]]
func.func @index_add(%table: !table, %tokens: !tokens, %rows: !rows) -> !table {
  %y = named.index_add %table, %tokens, %rows over [V] : !table, !tokens, !rows -> !table
  return %y : !table
}

// Many are added in parts, which threads can share.
// CHECK-LABEL: @index_add_in_parts
// CHECK: scf.forall (%{{.*}}, %{{.*}}) in (4, 4)
// CHECK: arith.addf
// CHECK: tensor.parallel_insert_slice
// CHECK: iterator_types = ["reduction", "parallel", "parallel"]
func.func @index_add_in_parts(%table: !table, %tokens: tensor<1024xi64>, %rows: tensor<1024x4xf32>) -> !table {
  %y = named.index_add %table, %tokens, %rows over [V] : !table, tensor<1024xi64>, tensor<1024x4xf32> -> !table
  return %y : !table
}

// Each index is checked against its own dimension.
// CHECK-LABEL: @index(
// CHECK: cf.assert %{{.*}}, "'named.index' op has an index out of range for dimension 'V' of operand #0"
// CHECK: cf.assert %{{.*}}, "'named.index' op has an index out of range for dimension 'E' of operand #0"
// CHECK: tensor.extract %arg0[
func.func @index(%table: !table, %tokens: !tokens) -> tensor<5xf32> {
  %y = named.index %table, %tokens, %tokens over [V, E] : !table, !tokens, !tokens -> tensor<5xf32>
  return %y : tensor<5xf32>
}

// CHECK-LABEL: @one_index_is_a_slice
// CHECK: tensor.extract_slice %arg0[%{{.*}}, 0] [1, 4] [1, 1]
// CHECK: tensor.insert_slice %{{.*}} into %arg0[%{{.*}}, 0] [1, 4] [1, 1]
func.func @one_index_is_a_slice(%table: !table, %i: tensor<i64>, %j: tensor<i64>) -> !table {
  %row = named.lookup %table, %i over [V] : !table, tensor<i64> -> tensor<4xf32>
  %y = named.index_put %table, %row, %j over [V] : !table, tensor<4xf32>, tensor<i64> -> !table
  return %y : !table
}

// CHECK-LABEL: @slice_scatter
// CHECK-COUNT-3: cf.assert %{{.*}}, "'named.slice_scatter' op has an index out of range for dimension 'V' of operand #0"
// CHECK: tensor.insert_slice %arg1 into %arg0[%arg2, 0] [5, 4] [2, 1]
func.func @slice_scatter(%table: !table, %rows: !rows, %start: index) -> !table {
  %y = named.slice_scatter %table, %rows, %start V from ? step 2 : !table, !rows, index -> !table
  return %y : !table
}

// CHECK-LABEL: @masked_select
// CHECK: cf.assert %{{.*}}, "'named.masked_select' op needs dimension 0 of the result to have the size that the result type gives"
func.func @masked_select(%x: tensor<4xf32>, %mask: tensor<4xi1>) -> tensor<2xf32> {
  %y = named.masked_select %x, %mask : tensor<4xf32>, tensor<4xi1> -> tensor<2xf32>
  return %y : tensor<2xf32>
}
