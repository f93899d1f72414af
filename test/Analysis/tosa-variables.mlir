// Names on TOSA's variables, which are symbols only since MLIR 22.
// REQUIRES: compiler
// RUN: named-opt %s --named-verify -split-input-file -verify-diagnostics

!t = tensor<4x?xf32>
"tosa.variable"() <{sym_name = "v", type = f32, var_shape = dense<[4, -1]> : tensor<2xindex>}> {named.dims = #named.dims<A, B>} : () -> ()
// expected-note @below {{'B' comes from argument #0 of @read_and_write}}
func.func @read_and_write(%x: !t {named.dims = #named.dims<B, A>}) {
  %w = tosa.variable_read @v : !t
  %s = named.sum %w over [B] : !t -> tensor<4xf32>
  // expected-error @below {{cannot store into the global: 'B'}}
  // expected-note @below {{'A' is declared for this 'tosa.variable_write'}}
  tosa.variable_write @v, %x : !t
  return
}

// -----

// expected-error @below {{as a global: #named.dims<A> has 1 entry, but the tensor has rank 2}}
"tosa.variable"() <{sym_name = "rank", type = f32, var_shape = dense<4> : tensor<2xindex>}> {named.dims = #named.dims<A>} : () -> ()
