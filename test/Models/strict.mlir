// RUN: named-opt %s --allow-unregistered-dialect --named-verify=strict --split-input-file --verify-diagnostics
// RUN: grep -v expected- %s | named-opt --allow-unregistered-dialect --named-verify --split-input-file -o %t 2>&1 | count 0

!t = tensor<4x4xf32>

// expected-note @below {{'T' comes from argument #0}}
// expected-note @below {{'T' comes from argument #1}}
func.func @repeated_name(%q: !t {named.dims = #named.dims<T, D>}, %k: !t {named.dims = #named.dims<D, T>}) {
  %init = tensor.empty() : !t
  // expected-error @below {{the name 'T' twice}}
  // expected-note @below {{'named.rename}}
  %0 = linalg.matmul ins(%q, %k : !t, !t) outs(%init : !t) -> !t
  return
}

// -----

!t = tensor<4x4xf32>

// expected-note @below {{'N' comes from argument #0}}
func.func @no_rule(%x: !t {named.dims = #named.dims<N, C>}) {
  // expected-error @below {{has no rule for the names [N, C] of operand #0}}
  // expected-note @below {{'named.rename' can drop the names first}}
  %0 = "stablehlo.fft"(%x) : (!t) -> !t
  return
}

// -----

!t = tensor<4x4xf32>

// expected-note @below {{'N' comes from argument #0}}
// expected-note @below {{defined here}}
func.func @unnamed_operand(%x: !t {named.dims = #named.dims<N, C>}, %y: !t) {
  // expected-error @below {{which strict mode forbids}}
  // expected-note @below {{'named.refine_names' can name it}}
  %0 = arith.addf %x, %y : !t
  return
}

// -----

!t = tensor<4x4xf32>

// Fills, splats and broadcasts have dimensions that nobody could name.
func.func @broadcasts(%x: !t {named.dims = #named.dims<N, K>}, %w: !t {named.dims = #named.dims<K, M>},
                      %bias: tensor<4xf32> {named.dims = #named.dims<M>}, %zero: f32) {
  %empty = tensor.empty() : !t
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : !t) -> !t
  %0 = linalg.matmul ins(%x, %w : !t, !t) outs(%zeros : !t) -> !t
  %rows = linalg.broadcast ins(%bias : tensor<4xf32>) outs(%empty : !t) dimensions = [0]
  %1 = arith.addf %0, %rows : !t
  %also = "stablehlo.broadcast_in_dim"(%bias) <{broadcast_dimensions = array<i64: 1>}> : (tensor<4xf32>) -> !t
  %2 = "stablehlo.add"(%1, %also) : (!t, !t) -> !t
  %half = "tosa.const"() {values = dense<0.5> : !t} : () -> !t
  %3 = tosa.maximum %2, %half : (!t, !t) -> !t
  %c0 = arith.constant 0 : index
  %size = tensor.dim %3, %c0 : !t
  return
}
