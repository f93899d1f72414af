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
