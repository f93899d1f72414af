// RUN: named-opt %s --allow-unregistered-dialect --named-verify=remarks --verify-diagnostics=only-expected
// RUN: %python -m Support.foreign %s

!t = tensor<2x3x5xf32>

func.func @pointwise(%x: !t {named.dims = #named.dims<N, *, W>},
                     %bias: tensor<3xf32> {named.dims = #named.dims<C>}, %c: tensor<i1>) {
  // expected-remark @below {{[*, C, *]}}
  %0 = "stablehlo.broadcast_in_dim"(%bias) <{broadcast_dimensions = array<i64: 1>}> : (tensor<3xf32>) -> !t
  // expected-remark @below {{[N, C, W]}}
  %1 = "stablehlo.add"(%x, %0) : (!t, !t) -> !t
  // expected-remark @below {{[N, C, W]}}
  %2 = "stablehlo.select"(%c, %1, %x) : (tensor<i1>, !t, !t) -> !t
  // expected-remark @below {{[N, *, W]}}
  %3 = "chlo.erf"(%x) : (!t) -> !t
  return
}

func.func @shapes(%x: !t {named.dims = #named.dims<N, C, W>}, %zero: tensor<f32>) {
  // expected-remark @below {{[W, N, C]}}
  %0 = "stablehlo.transpose"(%x) <{permutation = array<i64: 2, 0, 1>}> : (!t) -> tensor<5x2x3xf32>
  // expected-remark @below {{[W, N, C]}}
  %1 = "stablehlo.transpose"(%x) {permutation = dense<[2, 0, 1]> : tensor<3xi64>} : (!t) -> tensor<5x2x3xf32>
  // expected-remark @below {{[*, W]}}
  %2 = "stablehlo.reshape"(%x) : (!t) -> tensor<6x5xf32>
  // expected-remark @below {{[N, C, W]}}
  %3 = "stablehlo.concatenate"(%x, %x) <{dimension = 1 : i64}> : (!t, !t) -> tensor<2x6x5xf32>
  // expected-remark @below {{[C]}}
  %4 = "stablehlo.reduce"(%x, %zero) <{dimensions = array<i64: 0, 2>}> ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %sum = "stablehlo.add"(%a, %b) : (tensor<f32>, tensor<f32>) -> tensor<f32>
    "stablehlo.return"(%sum) : (tensor<f32>) -> ()
  }) : (!t, tensor<f32>) -> tensor<3xf32>
  return
}

func.func @contractions(%x: !t {named.dims = #named.dims<N, B, K>},
                    %w: tensor<5x7x3xf32> {named.dims = #named.dims<K, M, B>},
                    %filter: tensor<7x3x2xf32> {named.dims = #named.dims<F, B, T>}) {
  // expected-remark @below {{[B, N, M]}}
  %0 = "stablehlo.dot_general"(%x, %w) <{dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [1], rhs_batching_dimensions = [2], lhs_contracting_dimensions = [2], rhs_contracting_dimensions = [0]>}>
      : (!t, tensor<5x7x3xf32>) -> tensor<3x2x7xf32>
  // expected-remark @below {{[N, K, F]}}
  %1 = "stablehlo.convolution"(%x, %filter) <{batch_group_count = 1 : i64, feature_group_count = 1 : i64, dimension_numbers = #stablehlo.conv<[b, f, 0]x[o, i, 0]->[b, 0, f]>}>
      : (!t, tensor<7x3x2xf32>) -> tensor<2x4x7xf32>
  return
}

// No verifier has seen these ops. One that makes no sense has no rule.
func.func @malformed(%x: !t {named.dims = #named.dims<N, C, W>}, %v: tensor<5xf32>) {
  // expected-remark @below {{[*, *, *]}}
  %0 = "stablehlo.transpose"(%x) : (!t) -> !t
  // expected-remark @below {{[*, *, *]}}
  %1 = "stablehlo.transpose"(%x) {permutation = array<i64: 0, 1, 9>} : (!t) -> !t
  // expected-remark @below {{[*, *, *]}}
  %2 = "stablehlo.add"(%x, %v) : (!t, tensor<5xf32>) -> !t
  // expected-remark @below {{[*, *, *]}}
  %3 = "stablehlo.concatenate"(%x, %x) {dimension = -1 : i64} : (!t, !t) -> !t
  // expected-remark @below {{[*, *, *]}}
  %4 = "stablehlo.broadcast_in_dim"(%x) {broadcast_dimensions = array<i64: 0, 1, 3>} : (!t) -> !t
  // expected-remark @below {{[*, *, *]}}
  %5 = "stablehlo.dot_general"(%x, %x) {dot_dimension_numbers = #stablehlo.dot<lhs_contracting_dimensions = [9999999999999999999999]>} : (!t, !t) -> !t
  // expected-remark @below {{[*, *, *]}}
  %6 = "stablehlo.convolution"(%x, %x) {dimension_numbers = #stablehlo.conv<[b, f, 0, 1]x[]>} : (!t, !t) -> !t
  // expected-remark @below {{[*, *, *]}}
  %7 = "stablehlo.reduce"(%x) {dimensions = array<i64>} : (!t) -> !t
  %8 = "stablehlo.dynamic_update_slice"() : () -> !t
  %9 = "stablehlo.reshape"() : () -> !t
  "stablehlo.add"(%x, %x) : (!t, !t) -> ()
  return
}
