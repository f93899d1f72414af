// RUN: named-opt %s --allow-unregistered-dialect --named-verify --split-input-file --verify-diagnostics=only-expected

// A `named` op can refer only to the names that typing knows. Most rules of
// StableHLO are for axis inference alone, so that they change no program.

!t = tensor<2x3xf32>

func.func @typed(%x: !t {named.dims = #named.dims<N, C>}) {
  %0 = "stablehlo.reverse"(%x) <{dimensions = array<i64: 1>}> : (!t) -> !t
  %1 = named.softmax %0 over [C] : !t -> !t
  return
}

// -----

!t = tensor<2x3xf32>

func.func @inferred(%x: !t {named.dims = #named.dims<N, C>}) {
  %0 = "sdy.reshard"(%x) : (!t) -> !t
  // expected-error @below {{operand #0 has no dimension 'C'}}
  %1 = named.softmax %0 over [C] : !t -> !t
  return
}

// -----

!t = tensor<2x3x5xf32>

func.func @depthwise(%x: !t {named.dims = #named.dims<N, C, W>}, %filter: tensor<3x1x1xf32>) {
  %0 = "stablehlo.convolution"(%x, %filter) <{batch_group_count = 1 : i64, feature_group_count = 3 : i64, dimension_numbers = #stablehlo.conv<[b, f, 0]x[o, i, 0]->[b, f, 0]>}>
      : (!t, tensor<3x1x1xf32>) -> !t
  %1 = named.softmax %0 over [W] : !t -> !t
  // expected-error @below {{operand #0 has no dimension 'C'}}
  %2 = named.softmax %0 over [C] : !t -> !t
  return
}
