// RUN: named-opt %s --allow-unregistered-dialect --named-verify --split-input-file --verify-diagnostics

!t = tensor<4x4xf32>

// expected-note @below {{'N' comes from argument #0}}
// expected-note @below {{'C' comes from argument #0}}
func.func @elementwise(%x: !t {named.dims = #named.dims<N, C>}) {
  %init = tensor.empty() : !t
  // expected-note @below {{operand #1 has that dimension from this 'linalg.transpose', which moved it}}
  %t = linalg.transpose ins(%x : !t) outs(%init : !t) permutation = [1, 0]
  // expected-error @below {{'arith.addf' op matches 'N' at position 0 of operand #0 [N, C] with 'C' at position 0 of operand #1 [C, N]}}
  // expected-note @below {{transposing operand #1 by [1, 0], to [N, C], makes the names fit}}
  %0 = arith.addf %x, %t : !t
  // One mistake is one error.
  %1 = arith.mulf %0, %x : !t
  return
}

// -----

!t = tensor<4x4xf32>

// expected-note @below {{'K' comes from argument #0}}
// expected-note @below {{'M' comes from argument #1}}
func.func @weight_left_transposed(%x: !t {named.dims = #named.dims<N, K>}, %w: !t {named.dims = #named.dims<M, K>}, %init: !t) {
  // expected-warning @below {{'linalg.matmul' op sums over differently named dimensions}}
  // expected-note @below {{transposing operand #1 by [1, 0], to [K, M]}}
  %0 = linalg.matmul ins(%x, %w : !t, !t) outs(%init : !t) -> !t
  return
}

// -----

!t = tensor<4x4xf32>

// expected-note @below {{'N' comes from argument #0}}
// expected-note @below {{'M' comes from argument #1}}
func.func @destination(%x: !t {named.dims = #named.dims<N, *>}, %init: !t {named.dims = #named.dims<M, N>}, %w: !t) {
  // expected-error @below {{'linalg.matmul' op matches 'N' at position 0 of operand #0 [N, *] with 'M' at position 0 of operand #2 [M, N]}}
  // expected-note @below {{transposing operand #2 by [1, 0], to [N, M]}}
  %0 = linalg.matmul ins(%x, %w : !t, !t) outs(%init : !t) -> !t
  return
}

// -----

!t = tensor<1x4x4x4xf32>

// expected-note @below {{'W' comes from argument #0}}
func.func @wrong_layout(%x: !t {named.dims = #named.dims<N, C, H, W>},
                        // expected-note @below {{'C' comes from argument #1}}
                        %w: tensor<1x1x4x4xf32> {named.dims = #named.dims<*, *, C, F>}, %init: !t) {
  // expected-warning @below {{sums over differently named dimensions}}
  // expected-note @below {{transposing operand #0 by [0, 2, 3, 1], to [N, H, W, C]}}
  %0 = linalg.conv_2d_nhwc_hwcf ins(%x, %w : !t, tensor<1x1x4x4xf32>) outs(%init : !t) -> !t
  return
}

// -----

!t = tensor<1x4x4x1xf32>

// expected-note @below {{'H' comes from argument #0}}
// expected-note @below {{'W' comes from argument #1}}
func.func @swapped_windows(%x: !t {named.dims = #named.dims<N, H, W, C>}, %init: !t {named.dims = #named.dims<N, W, H, C>}, %w: tensor<1x1xf32>) {
  // expected-error @below {{matches 'H' at position 1 of operand #0 [N, H, W, C] with 'W' at position 1 of operand #2 [N, W, H, C]}}
  // expected-note @below {{transposing operand #2 by [0, 2, 1, 3]}}
  %0 = linalg.pooling_nhwc_sum ins(%x, %w : !t, tensor<1x1xf32>) outs(%init : !t) -> !t
  return
}

// -----

!t = tensor<4x4xf32>

// expected-note @below {{'C' comes from argument #0}}
func.func @written_result(%x: !t {named.dims = #named.dims<N, C>}) {
  // expected-error @below {{'tensor.extract_slice' op cannot give result #0 the names written on it: 'C' at position 0 of [C] clashes with 'N' at position 0 of [N]}}
  // expected-note @below {{'N' comes from this 'tensor.extract_slice'}}
  %0 = tensor.extract_slice %x[0, 0] [1, 4] [1, 1] : !t to tensor<4xf32, #named.dims<N>>
  return
}

// -----

!t = tensor<4x4xf32>

// expected-note @below {{'C' comes from argument #0}}
// expected-note @below {{'N' comes from argument #1}}
func.func @tosa_bias(%x: !t {named.dims = #named.dims<N, C>}, %v: tensor<4xf32> {named.dims = #named.dims<N>}) {
  %shape = tosa.const_shape {values = dense<[1, 4]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %row = tosa.reshape %v, %shape : (tensor<4xf32>, !tosa.shape<2>) -> tensor<1x4xf32>
  // expected-error @below {{'tosa.add' op matches 'C' at position 1 of operand #0 [N, C] with 'N' at position 1 of operand #1 [*, N]}}
  // expected-note @below {{broadcasting operand #1 from [N, 1] makes the names fit}}
  %0 = tosa.add %x, %row : (!t, tensor<1x4xf32>) -> !t
  return
}

// -----

!t = tensor<4x4xf32>

// expected-note @below {{'N' comes from argument #0}}
// expected-note @below {{'C' comes from argument #0}}
func.func @stablehlo_concatenate(%x: !t {named.dims = #named.dims<N, C>}) {
  // expected-note @below {{which moved it}}
  %t = "stablehlo.transpose"(%x) <{permutation = array<i64: 1, 0>}> : (!t) -> !t
  // expected-error @below {{'stablehlo.concatenate' op matches 'C' at position 1 of operand #0 [N, C] with 'N'}}
  // expected-note @below {{transposing operand #1 by [1, 0]}}
  %0 = "stablehlo.concatenate"(%x, %t) <{dimension = 0 : i64}> : (!t, !t) -> tensor<8x4xf32>
  return
}

// -----

!t = tensor<4x4xf32>

// expected-note @below {{'N' comes from argument #0}}
// expected-note @below {{'C' comes from argument #0}}
func.func @row_into_a_column(%x: !t {named.dims = #named.dims<N, C>}) {
  %row = tensor.extract_slice %x[0, 0] [1, 4] [1, 1] : !t to tensor<4xf32>
  // expected-error @below {{'tensor.insert_slice' op matches 'C' at position 0 of operand #0 [C] with 'N' at position 0 of operand #1 [N, C]}}
  // expected-note @below {{transposing operand #1 by [1, 0], to [C, N]}}
  %0 = tensor.insert_slice %row into %x[0, 0] [4, 1] [1, 1] : tensor<4xf32> into !t
  return
}
