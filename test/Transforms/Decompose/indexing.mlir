// RUN: named-opt %s --named-decompose=strict > %t
// RUN: FileCheck %s < %t
// RUN: named-opt %t --named-verify=strict -o /dev/null

!x = tensor<?x5xf32, #named.dims<N, C>>
!index = tensor<3xi64, #named.dims<I>>
!y = tensor<?x3xf32, #named.dims<N, C>>
!column = tensor<?x1xf32, #named.dims<N, C>>

// The dimension keeps its name, and does not take that of the index.
// CHECK-LABEL: @index_select
// CHECK-NEXT: %[[Y:.*]] = named.lookup %arg0, %arg1 over [C]
// CHECK-NEXT: named.rename %[[Y]] [N, C]
func.func @index_select(%x: !x, %index: !index) -> !y {
  %y = named.index_select %x, %index over [C] : !x, !index -> !y
  return %y : !y
}

// CHECK-LABEL: @index_select_by_scalar
// CHECK-NEXT: %[[INDEX:.*]] = named.permute %arg1 {{.*}} -> tensor<1xi64>
// CHECK-NEXT: named.lookup %arg0, %[[INDEX]] over [C]
func.func @index_select_by_scalar(%x: !x, %index: tensor<i64>) -> !column {
  %y = named.index_select %x, %index over [-1] : !x, tensor<i64> -> !column
  return %y : !column
}

// CHECK-LABEL: @masked_scatter(
// CHECK: %[[COUNTS:.*]] = named.cumsum
// CHECK: %[[CHECKED:.*]] = named.require %[[COUNTS]]
// CHECK: named.lookup %{{.*}}, %[[CHECKED]]
// CHECK: named.where
func.func @masked_scatter(%x: !x, %mask: tensor<5xi1, #named.dims<C>>, %source: tensor<?xf32>) -> !x {
  %y = named.masked_scatter %x, %mask, %source : !x, tensor<5xi1, #named.dims<C>>, tensor<?xf32> -> !x
  return %y : !x
}

// A static number of rows is checked.
// CHECK-LABEL: @nonzero(
// CHECK: named.masked_select
// CHECK: named.trunc_divide
// CHECK: %[[ROWS:.*]] = named.cat
// CHECK-NEXT: named.expand %[[ROWS]] to [4, 2]
func.func @nonzero(%x: !x) -> tensor<4x2xi64> {
  %y = named.nonzero %x : !x -> tensor<4x2xi64>
  return %y : tensor<4x2xi64>
}

// Each row is added once, whatever the number of bags.
// CHECK-LABEL: @embedding_bag(
// CHECK: named.require
// CHECK: named.cumsum
// CHECK: %[[ROWS:.*]] = named.lookup {{.*}} -> tensor<3x5xf32>
// CHECK: named.index_add %{{.*}}, %[[ROWS]] over [0]
func.func @embedding_bag(%x: !x, %index: !index, %offsets: tensor<2xi64, #named.dims<B>>) -> tensor<2x5xf32, #named.dims<B, C>> {
  %y = named.embedding_bag %x, %index, %offsets mode "sum" : !x, !index, tensor<2xi64, #named.dims<B>> -> tensor<2x5xf32, #named.dims<B, C>>
  return %y : tensor<2x5xf32, #named.dims<B, C>>
}
