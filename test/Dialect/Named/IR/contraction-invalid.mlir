// RUN: named-opt %s -split-input-file -verify-diagnostics

func.func @einsum_operand_count(%plain: tensor<2x3xf32>) {
  // expected-error @below {{which is for 2 operands, not 1}}
  %0 = named.einsum %plain by "ij,j" : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

func.func @einsum_diagonal_not_square(%plain: tensor<2x3xf32>) {
  // expected-error @below {{has size 2 and}}
  %0 = named.einsum %plain by "ii->i" : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

func.func @einsum_diagonal_does_not_broadcast(%tall: tensor<4294967296x1xf32>) {
  // expected-error @below {{needs equal sizes}}
  %0 = named.einsum %tall by "ii->i" : tensor<4294967296x1xf32> -> tensor<2xf32>
  return
}

// -----

func.func @einsum_letter_twice_in_result(%plain: tensor<2x3xf32>) {
  // expected-error @below {{is not distinct letters}}
  %0 = named.einsum %plain by "ij->ii" : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

func.func @einsum_unknown_letter(%plain: tensor<2x3xf32>) {
  // expected-error @below {{no operand has 'k'}}
  %0 = named.einsum %plain by "ij->k" : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

func.func @einsum_stray_dot(%plain: tensor<2x3xf32>) {
  // expected-error @below {{is not letters}}
  %0 = named.einsum %plain by "i.j" : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{defined here with dimensions [*, *]}}
func.func @einsum_operand_rank(%plain: tensor<2x3xf32>) {
  // expected-error @below {{'i' needs rank 1}}
  %0 = named.einsum %plain by "i" : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

func.func @matmul_sizes(%plain: tensor<2x3xf32>) {
  // expected-error @below {{has size 3 and}}
  %0 = named.matmul %plain, %plain : tensor<2x3xf32>, tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{defined here with dimensions []}}
func.func @matmul_of_scalar(%scalar: tensor<f32>, %plain: tensor<2x3xf32>) {
  // expected-error @below {{needs rank 1 or more}}
  %0 = named.matmul %scalar, %plain : tensor<f32>, tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

!q = tensor<2x2x5x8xf32, #named.dims<B, H, T, D>>
!k = tensor<2x8x5xf32, #named.dims<B, D, S>>

// expected-note @below {{'H' comes from argument #0}}
// expected-note @below {{'B' comes from argument #1}}
func.func @missing_batch_dim(%q: !q, %k: !k) {
  // expected-error @below {{matches 'H' at position 1 of operand #0 [B, H, T, D] with 'B' at position 0}}
  // expected-note @below {{'named.align_to [B, H, D, S]' on operand #1}}
  %s = named.matmul %q, %k : !q, !k -> tensor<2x2x5x5xf32>
  return
}

// -----

!td = tensor<5x8xf32, #named.dims<T, D>>
!dt = tensor<8x5xf32, #named.dims<D, T>>

// expected-note @below {{'T' comes from argument #0}}
// expected-note @below {{'T' comes from argument #1}}
func.func @duplicate_in_result(%q: !td, %k: !dt) {
  // expected-error @below {{would give a result [T, T] with the name 'T' twice, at positions 0 and 1}}
  // expected-note @below {{'named.rename [D, T2]' on operand #1 tells the two apart}}
  %s = named.matmul %q, %k : !td, !dt -> tensor<5x5xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [N, C, W]}}
func.func @addmm_addend_rank(%x: !x, %plain: tensor<2x3xf32>, %long: tensor<4294967296xf32>) {
  // expected-error @below {{the result has only rank 1}}
  %0 = named.addmm %x, %plain, %long : !x, tensor<2x3xf32>, tensor<4294967296xf32> -> tensor<2xf32>
  return
}

// -----

func.func @addmm_fraction_on_integers(%ints: tensor<3x3xi32>) {
  // expected-error @below {{needs whole factors}}
  %0 = named.addmm %ints, %ints, %ints alpha 0.5 : tensor<3x3xi32>, tensor<3x3xi32>, tensor<3x3xi32> -> tensor<3x3xi32>
  return
}

// -----

func.func @cdist_negative_p(%plain: tensor<2x3xf32>) {
  // expected-error @below {{needs a 'p' of 0 or more}}
  %0 = named.cdist %plain, %plain p -1 : tensor<2x3xf32>, tensor<2x3xf32> -> tensor<2x2xf32>
  return
}

// -----

func.func @cdist_both_methods(%plain: tensor<2x3xf32>) {
  // expected-error @below {{both}}
  %0 = named.cdist %plain, %plain by_product by_differences : tensor<2x3xf32>, tensor<2x3xf32> -> tensor<2x2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @contract_dim_twice(%x: !x) {
  // expected-error @below {{twice}}
  %0 = named.contract %x, %x over [C, C] : !x, !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>
!dynamic = tensor<?x3xf32, #named.dims<N, C>>

// expected-note @below {{defined here with dimensions [N, C]}}
func.func @contract_unknown_name(%x: !x, %dynamic: !dynamic) {
  // expected-error @below {{operand #1 has no dimension 'W'}}
  %0 = named.contract %x, %dynamic over [W] : !x, !dynamic -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{defined here}}
func.func @pdist_rank(%p: tensor<3xf32>) {
  // expected-error @below {{a list of points needs rank 2}}
  %0 = named.pdist %p : tensor<3xf32> -> tensor<2xf32>
  return
}

// -----

func.func @pdist_negative_p(%x: tensor<2x3xf32>) {
  // expected-error @below {{needs a 'p' of 0 or more}}
  %0 = named.pdist %x p -1.0 : tensor<2x3xf32> -> tensor<1xf32>
  return
}

// -----

func.func @pdist_overflow(%x: tensor<4294967296x1xf32>) {
  // expected-error @below {{the number of pairs overflows}}
  %0 = named.pdist %x : tensor<4294967296x1xf32> -> tensor<2xf32>
  return
}
