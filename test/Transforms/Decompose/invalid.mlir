// RUN: named-opt %s --named-decompose -split-input-file -verify-diagnostics

// Names are checked first, so the error is about the op that was written.
// expected-note @below {{defined here with dimensions [N]}}
func.func @unknown_name(%x: tensor<2xf32> {named.dims = #named.dims<N>}) {
  // expected-error @below {{'named.mean' op operand #0 has no dimension 'C'}}
  %y = named.mean %x over [C] : tensor<2xf32> -> tensor<f32>
  return
}
