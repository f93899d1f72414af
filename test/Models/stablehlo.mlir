// RUN: named-opt %s --allow-unregistered-dialect --named-verify=remarks --verify-diagnostics=only-expected
// RUN: %python -m Support.foreign %s

!t = tensor<2x3x5xf32>

func.func @pointwise(%x: !t {named.dims = #named.dims<N, *, W>},
                     %bias: tensor<3xf32> {named.dims = #named.dims<C>}, %c: tensor<i1>) {
  // expected-remark @below {{[N, C, W]}}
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
  // expected-remark @below {{[(N C), W]}}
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

!rows = tensor<2x7x5xf32>

func.func @indexing(%table: tensor<11x5xf32> {named.dims = #named.dims<V, E>},
                    %ids: tensor<2x7xi32> {named.dims = #named.dims<N, T>}) {
  // expected-remark @below {{[N, T, E]}}
  %0 = "stablehlo.gather"(%table, %ids) <{dimension_numbers = #stablehlo.gather<offset_dims = [2], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 2>, slice_sizes = array<i64: 1, 5>}>
      : (tensor<11x5xf32>, tensor<2x7xi32>) -> !rows
  // expected-remark @below {{[V, E]}}
  %1 = "stablehlo.scatter"(%table, %ids, %0) <{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [2], inserted_window_dims = [0], scatter_dims_to_operand_dims = [0], index_vector_dim = 2>}>
      : (tensor<11x5xf32>, tensor<2x7xi32>, !rows) -> tensor<11x5xf32>
  return
}

// The kernel has no names, so only the input can name the features.
func.func @depthwise(%x: !t {named.dims = #named.dims<N, C, W>}, %filter: tensor<3x1x2xf32>) {
  // expected-remark @below {{[N, C, W]}}
  %0 = "stablehlo.convolution"(%x, %filter) <{batch_group_count = 1 : i64, feature_group_count = 3 : i64, dimension_numbers = #stablehlo.conv<[b, f, 0]x[o, i, 0]->[b, f, 0]>}>
      : (!t, tensor<3x1x2xf32>) -> tensor<2x3x4xf32>
  return
}

func.func @control_flow(%x: !t {named.dims = #named.dims<N, C, W>}, %c: tensor<i1>) {
  // expected-remark @below {{[N, C, W]}}
  %0 = "stablehlo.while"(%x) ({
  ^bb0(%state: !t):
    "stablehlo.return"(%c) : (tensor<i1>) -> ()
  }, {
  ^bb0(%state: !t):
    // expected-remark @below {{[N, C, W]}}
    %next = "mhlo.tanh"(%state) : (!t) -> !t
    "stablehlo.return"(%next) : (!t) -> ()
  }) : (!t) -> !t
  // expected-remark @below {{[N, C, W]}}
  %1 = "stablehlo.case"(%c) ({
    "stablehlo.return"(%0) : (!t) -> ()
  }) : (tensor<i1>) -> !t
  // expected-remark @below {{[N, C, W]}}
  %2 = "stablehlo.optimization_barrier"(%1) : (!t) -> !t
  // expected-remark @below {{[N, C, W]}}
  %3 = "stablehlo.custom_call"(%2) <{call_target_name = "Sharding"}> : (!t) -> !t
  // expected-remark @below {{[*, *, *]}}
  %4 = "stablehlo.custom_call"(%3) <{call_target_name = "mine"}> : (!t) -> !t
  return
}

func.func @spectrum(%x: !t {named.dims = #named.dims<N, C, time>},
                    %filter: tensor<2x3x5xcomplex<f32>> {named.dims = #named.dims<N, C, freq>}) {
  %0 = "stablehlo.complex"(%x, %x) : (!t, !t) -> tensor<2x3x5xcomplex<f32>>
  // expected-remark @below {{[N, C, freq]}}
  %1 = "stablehlo.fft"(%0) <{fft_length = array<i64: 5>}> : (tensor<2x3x5xcomplex<f32>>) -> tensor<2x3x5xcomplex<f32>>
  %2 = "stablehlo.multiply"(%1, %filter) : (tensor<2x3x5xcomplex<f32>>, tensor<2x3x5xcomplex<f32>>) -> tensor<2x3x5xcomplex<f32>>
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
  // expected-remark @below {{[*, *, *]}}
  %10 = "stablehlo.transpose"(%x) {permutation = array<i64: 2, 1, 0>} : (!t) -> !t
  // expected-remark @below {{[*, *, *]}}
  %11 = "stablehlo.gather"(%x, %v) {dimension_numbers = #stablehlo.gather<offset_dims = [0, 0], index_vector_dim = 4294967296>} : (!t, tensor<5xf32>) -> !t
  // expected-remark @below {{[*, *, *]}}
  %12 = "stablehlo.reverse"(%x) {dimensions = dense<0> : tensor<99999999999xi64>} : (!t) -> !t
  %13 = "stablehlo.while"(%x) ({}, {}) : (!t) -> !t
  %14 = "stablehlo.composite"(%x) {decomposition = @missing} : (!t) -> !t
  "stablehlo.add"(%x, %x) : (!t, !t) -> ()
  return
}
