// A failed run-time check names the op that was written.
// RUN: named-opt %s --convert-named-to-linalg | FileCheck %s --implicit-check-not=cf.assert
// RUN: named-opt %s --named-decompose --convert-named-to-linalg | FileCheck %s --check-prefix=FIRST

!x = tensor<?xf32, #named.dims<C>>
!mask = tensor<?xi1, #named.dims<C>>

// CHECK: cf.assert %{{.*}}, "'named.masked_fill' op needs equal sizes for dimension 'C' of operand #0 and dimension 'C' of operand #1"
// FIRST: cf.assert %{{.*}}, "'named.where' op in 'named.masked_fill' op needs equal sizes for dimension 'C'
func.func @sizes(%x: !x, %mask: !mask, %value: tensor<f32>) -> !x {
  %y = named.masked_fill %x, %mask, %value : !x, !mask, tensor<f32> -> !x
  return %y : !x
}

// CHECK-COUNT-2: cf.assert %{{.*}}, "'named.index_select' op has an index out of range for dimension 'C' of operand #0"
// FIRST: cf.assert %{{.*}}, "'named.lookup' op in 'named.index_select' op has an index out of range for dimension 'C'
func.func @indices(%x: !x, %index: tensor<?xi64>) -> !x {
  %y = named.index_select %x, %index over [C] : !x, tensor<?xi64> -> !x
  return %y : !x
}

// The op and its parts need the same size, which is checked once.
// CHECK: cf.assert %{{.*}}, "'named.linspace' op needs operand #2, a size, to be 0 or more"
func.func @once(%start: tensor<f64>, %end: tensor<f64>, %count: index) -> !x {
  %y = named.linspace %start, %end, %count : tensor<f64>, tensor<f64>, index -> !x
  return %y : !x
}

// CHECK: cf.assert %{{.*}}, "'named.randperm' op needs a range
// CHECK: cf.assert %{{.*}}, "'named.randperm' op needs an element type that holds
// FIRST: cf.assert %{{.*}}, "'named.randperm' op needs an element type that holds
func.func @elements() -> tensor<300xi8> {
  %y = named.randperm seed 0 : tensor<300xi8>
  return %y : tensor<300xi8>
}
