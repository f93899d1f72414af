// A program gives the same IR with names as with positions, but for messages.
// RUN: split-file %s %t
// RUN: named-opt %t/names.mlir --convert-named-to-linalg | sed '/cf.assert/s/".*"//' > %t/names.out
// RUN: named-opt %t/positions.mlir --convert-named-to-linalg | sed '/cf.assert/s/".*"//' > %t/positions.out
// RUN: diff %t/names.out %t/positions.out
// RUN: FileCheck %s --implicit-check-not=named < %t/names.out

// CHECK: cf.assert
// CHECK: linalg.transpose

//--- names.mlir
!x = tensor<?x12xf32, #named.dims<T, E>>
!heads = tensor<?x3x4xf32>
!scores = tensor<?x3x?xf32>
func.func @main(%q: !x, %k: !x, %bias: tensor<?xf32> {named.dims = #named.dims<S>}) -> tensor<3x?x?xf32> {
  %0 = named.unflatten %q E into [H = 3, D = -1] : !x -> !heads
  %1 = named.unflatten %k E into [H = 3, D = -1] : !x -> !heads
  %2 = named.rename %1 [T -> S] : !heads -> !heads
  %3 = named.contract %0, %2 over [D] : !heads, !heads -> !scores
  %4 = named.add %3, %bias : !scores, tensor<?xf32> -> !scores
  %5 = named.softmax %4 over [S] : !scores -> !scores
  %6 = named.align_to %5 [H, ...] : !scores -> tensor<3x?x?xf32>
  return %6 : tensor<3x?x?xf32>
}

//--- positions.mlir
!x = tensor<?x12xf32>
!heads = tensor<?x3x4xf32>
!scores = tensor<?x3x?xf32>
func.func @main(%q: !x, %k: !x, %bias: tensor<?xf32>) -> tensor<3x?x?xf32> {
  %0 = named.unflatten %q 1 into [* = 3, * = 4] : !x -> !heads
  %1 = named.unflatten %k 1 into [* = 3, * = 4] : !x -> !heads
  %3 = named.tensordot %0, %1 over [2] batch [1] : !heads, !heads -> !scores
  %4 = named.add %3, %bias : !scores, tensor<?xf32> -> !scores
  %5 = named.softmax %4 over [-1] : !scores -> !scores
  %6 = named.transpose %5 [0, 1] : !scores -> tensor<3x?x?xf32>
  return %6 : tensor<3x?x?xf32>
}
