// RUN: named-opt %s --convert-named-to-linalg --mlir-print-local-scope | FileCheck %s --implicit-check-not=named.dims

!x = tensor<2x?xf32, #named.dims<N, C>>

// The passes of the merge sort run in order, and each is parallel.
// CHECK-LABEL: @sort
// CHECK: scf.for
// CHECK: scf.forall
// CHECK: scf.while
// CHECK: arith.cmpf olt
func.func @sort(%x: !x) -> !x {
  %y = named.sort %x over [C] : !x -> !x
  return %y : !x
}

// CHECK-LABEL: @topk
// CHECK: cf.assert %{{.*}}, "'named.topk' op needs a 'k' from 0 to the size of dimension 'C' of operand #0"
// CHECK: scf.forall
// CHECK: tensor.extract_slice %{{.*}}[0, 0] [2, 3] [1, 1]
func.func @topk(%x: !x) -> tensor<2x3xf32> {
  %y = named.topk %x k 3 over [C] : !x -> tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
