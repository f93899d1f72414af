// RUN: named-opt %s --allow-unregistered-dialect --named-verify=remarks --split-input-file --verify-diagnostics=only-expected

!t = tensor<2x3xi64>

// The destination is only a buffer, so its names do not matter.
func.func @scan(%x: !t {named.dims = #named.dims<N, T>},
                %buffer: !t {named.dims = #named.dims<A, B>}, %zeros: tensor<2xi64>) {
  // expected-remark @below {{#0 has the names [N, T]}}
  // expected-remark @below {{#1 has the names [N]}}
  %0:2 = "tm_tensor.scan"(%x, %buffer, %zeros) <{dimension = 1 : i64, inclusive = true}> ({
  ^bb0(%a: i64, %b: i64):
    %sum = arith.addi %a, %b : i64
    "tm_tensor.yield"(%sum) : (i64) -> ()
  }) : (!t, !t, tensor<2xi64>) -> (!t, tensor<2xi64>)
  return
}

func.func @order(%x: !t {named.dims = #named.dims<N, T>}, %places: !t, %best: tensor<2x2xi64>) {
  // expected-remark @below {{#0 has the names [N, T]}}
  // expected-remark @below {{#1 has the names [N, T]}}
  %0:2 = "tm_tensor.sort"(%x, %places) <{dimension = 1 : i64}> : (!t, !t) -> (!t, !t)
  // expected-remark @below {{#0 has the names [N, T]}}
  // expected-remark @below {{#1 has the names [N, T]}}
  %1:2 = "tm_tensor.topk"(%x, %best, %best) <{dimension = 1 : i64}>
      : (!t, tensor<2x2xi64>, tensor<2x2xi64>) -> (tensor<2x2xi64>, tensor<2x2xi64>)
  return
}

func.func @scatter(%rows: !t {named.dims = #named.dims<N, E>}, %places: tensor<2x1xi32>,
                   %table: tensor<5x3xi64> {named.dims = #named.dims<V, *>}) {
  // expected-remark @below {{[V, E]}}
  %0 = "tm_tensor.scatter"(%rows, %places, %table) <{dimension_map = array<i64: 0>}>
      : (!t, tensor<2x1xi32>, tensor<5x3xi64>) -> tensor<5x3xi64>
  return
}

// -----

!q = tensor<2x3x5xf32>
!k = tensor<2x7x5xf32>
!v = tensor<2x7x11xf32>
!out = tensor<2x3x11xf32>

func.func @attention(%q: !q {named.dims = #named.dims<*, T, D>}, %k: !k,
                     %v: !v {named.dims = #named.dims<N, S, E>}, %mask: tensor<1x3x7xi1>) {
  %out = tensor.empty() : !out
  // expected-remark @below {{[N, T, E]}}
  %0 = "tm_tensor.attention"(%q, %k, %v, %out) : (!q, !k, !v, !out) -> !out
  // expected-remark @below {{[N, T, E]}}
  %1 = "tm_tensor.attention"(%q, %k, %v, %mask, %out) : (!q, !k, !v, tensor<1x3x7xi1>, !out) -> !out
  // Without values there is no rule.
  // expected-remark @below {{[*, *, *]}}
  %2 = "tm_tensor.attention"(%q, %k, %out) : (!q, !k, !out) -> !out
  return
}

// -----

!t = tensor<2x4x4xf32>

func.func @transposed_mask(%q: !t {named.dims = #named.dims<N, T, D>},
                           %k: !t {named.dims = #named.dims<N, S, D>},
                           %mask: !t {named.dims = #named.dims<N, S, T>}) {
  %out = tensor.empty() : !t
  // expected-error @below {{'tm_tensor.attention' op}}
  %0 = "tm_tensor.attention"(%q, %k, %k, %mask, %out) : (!t, !t, !t, !t, !t) -> !t
  return
}
