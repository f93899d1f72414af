// RUN: named-opt %s --allow-unregistered-dialect --named-verify=strict --split-input-file --verify-diagnostics
// RUN: grep -v expected- %s | named-opt --allow-unregistered-dialect --named-verify --split-input-file -o %t 2>&1 | count 0

!t = tensor<4x4xf32>

// A name may be repeated.
func.func @repeated_name(%q: !t {named.dims = #named.dims<T, D>}, %k: !t {named.dims = #named.dims<D, T>}) {
  %init = tensor.empty() : !t
  %0 = linalg.matmul ins(%q, %k : !t, !t) outs(%init : !t) -> !t
  return
}

// -----

!t = tensor<4x4xf32>

// expected-note @below {{'N' comes from argument #0}}
func.func @no_rule(%x: !t {named.dims = #named.dims<N, C>}) {
  // expected-error @below {{has no rule for the names [N, C] of operand #0}}
  // expected-note @below {{'named.rename' can drop the names first}}
  %0 = "some.op"(%x) : (!t) -> !t
  return
}

// -----

!t = tensor<4x4xf32>

// A name may be inferred, also at a branch, a call or a return.
func.func @unnamed_operand(%x: !t {named.dims = #named.dims<N, C>}, %y: !t, %z: !t, %c: i1)
    -> (!t, !t {named.dims = #named.dims<N, C>}) {
  %0 = arith.addf %x, %y : !t
  %1 = arith.select %c, %0, %z : !t
  return %1, %y : !t, !t
}

// -----

!t = tensor<4x4xf32>

// A `named` op still wants its operands named.
// expected-note @below {{'N' comes from argument #0}}
// expected-note @below {{defined here}}
func.func @named_op(%x: !t {named.dims = #named.dims<N, C>}, %y: !t) {
  %0 = arith.addf %x, %y : !t
  // expected-error @below {{which strict mode forbids}}
  // expected-note @below {{'named.refine_names' can name it}}
  %1 = named.add %0, %y : !t
  return
}

// -----

!t = tensor<4x4xf32>

func.func @tied_weight(%x: !t {named.dims = #named.dims<N, E>}, %y: !t {named.dims = #named.dims<N, T>}, %w: !t) {
  %init = tensor.empty() : !t
  // expected-note @below {{it is 'E' here}}
  %0 = linalg.matmul ins(%x, %w : !t, !t) outs(%init : !t) -> !t
  // expected-error @below {{uses a dimension of an unnamed argument as 'T', and another op as 'E'}}
  %1 = linalg.matmul ins(%y, %w : !t, !t) outs(%init : !t) -> !t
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
