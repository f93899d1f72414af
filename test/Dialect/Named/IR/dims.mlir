// The syntax of #named.dims.
// RUN: named-opt %s > %t.text
// RUN: FileCheck %s < %t.text
// RUN: named-opt %t.text | diff %t.text -
// RUN: named-opt %s --mlir-print-op-generic | named-opt | diff %t.text -
// RUN: named-opt %s --emit-bytecode | named-opt | diff %t.text -
// RUN: named-opt %s --named-verify | diff %t.text -

// CHECK-LABEL: @names
// CHECK-SAME: tensor<?x3xf32, #named.dims<N, *>>
// CHECK-SAME: tensor<f32, #named.dims<>>
// CHECK-SAME: #named.dims<func, class, true, f32, i1, _, None, loc, x1>
// CHECK-SAME: tensor<2xf32, "other"> {named.dims = #named.dims<N>}
func.func @names(
    %a: tensor<?x3xf32, #named.dims<N, *>>, %b: tensor<f32, #named.dims<>>,
    %c: tensor<1x1x1x1x1x1x1x1x1xi8, #named.dims<func, class, true, f32, i1, _, None, loc, x1>>,
    %d: tensor<2xf32, "other"> {named.dims = #named.dims<N>}) {
  return
}

// CHECK: ml_program.global {{.*}} {named.dims = #named.dims<N>}
ml_program.global private mutable @global : tensor<2xf32> {named.dims = #named.dims<N>}

// CHECK-LABEL: @on_results
func.func @on_results(%x: tensor<2xf32>, %i: index) -> (tensor<2xf32>, index) {
  // CHECK: named.exp {{.*}} {named.dims = #named.dims<N>}
  %y = named.exp %x {named.dims = #named.dims<N>} : tensor<2xf32> -> tensor<2xf32>
  // CHECK: call {{.*}} {named.dims = [#named.dims<N>, unit]}
  %z, %j = call @on_results(%y, %i) {named.dims = [#named.dims<N>, unit]}
      : (tensor<2xf32>, index) -> (tensor<2xf32>, index)
  return %z, %j : tensor<2xf32>, index
}
