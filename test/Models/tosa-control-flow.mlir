// RUN: named-opt %s --allow-unregistered-dialect --named-verify=remarks --verify-diagnostics=only-expected
// MLIR 21 cannot read the loop as it prints it.
// RUN: %if compiler %{ %python -m Support.foreign %s %}

!pair = tensor<2x3xf32>

func.func @control_flow(%x: !pair {named.dims = #named.dims<N, C>}, %y: !pair, %go: tensor<i1>) {
  // expected-remark @below {{[N, C]}}
  %0 = "tosa.cond_if"(%go, %x, %y) ({
  ^bb0(%a: !pair, %b: !pair):
    tosa.yield %b : !pair
  }, {
  ^bb0(%a: !pair, %b: !pair):
    // expected-remark @below {{[N, C]}}
    %1 = tosa.exp %a : (!pair) -> !pair
    tosa.yield %1 : !pair
  }) : (tensor<i1>, !pair, !pair) -> !pair
  // expected-remark @below {{[N, C]}}
  %2 = "tosa.while_loop"(%y) ({
  ^bb0(%a: !pair):
    tosa.yield %go : tensor<i1>
  }, {
  ^bb0(%a: !pair):
    %3 = tosa.add %a, %0 : (!pair, !pair) -> !pair
    tosa.yield %3 : !pair
  }) : (!pair) -> !pair
  return
}
