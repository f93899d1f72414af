// RUN: named-opt %s -split-input-file -verify-diagnostics

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [N, C, W]}}
func.func @rename_too_few_names(%x: !x) {
  // expected-error @below {{has rank 3, but the list has 2 names}}
  %0 = named.rename %x [A, B] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @rename_two_ellipses(%x: !x) {
  // expected-error @below {{lists '...' twice}}
  %0 = named.rename %x [..., A, ...] : !x -> tensor<2xf32>
  return
}

// -----

func.func @rename_name_twice(%plain: tensor<2x3xf32>) {
  // expected-error @below {{lists 'A' twice}}
  %0 = named.rename %plain [A, A] : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @rename_names_and_pairs(%x: !x) {
  // expected-error @below {{but not both}}
  %0 = named.rename %x [N -> A, B] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'C' comes from argument #0}}
func.func @rename_onto_existing_name(%x: !x) {
  // expected-error @below {{the name 'C' twice}}
  // expected-note @below {{'named.rename [N, C2, W]' on operand #0 tells the two apart}}
  %0 = named.rename %x [N -> C] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @rename_dim_twice(%x: !x) {
  // expected-error @below {{lists 'N' at position 0}}
  %0 = named.rename %x [N -> A, 0 -> B] : !x -> tensor<2xf32>
  return
}

// -----

!nc = tensor<2x2xf32, #named.dims<N, C>>

func.func @result_type_undoes_a_drop(%x: !nc) {
  // expected-error @below {{gives an unnamed dimension at position 0 of result #0 [*, C], but its type writes 'N'}}
  // expected-note @below {{only 'named.rename'}}
  %s = named.rename %x [*, C] : !nc -> !nc
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @align_to_wildcard_and_ellipsis(%x: !x) {
  // expected-error @below {{cannot list both '...' and '*'}}
  %0 = named.align_to %x [*, ...] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @align_to_position(%x: !x) {
  // expected-error @below {{names, '*' or '...'}}
  %0 = named.align_to %x [N, 1, W] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3xf32, #named.dims<batch, channel>>

// expected-note @below {{'channel' comes from}}
func.func @typo_in_order(%x: !x) {
  // expected-error @below {{leaves out 'channel' at position 1 of operand #0 [batch, channel]}}
  // expected-note @below {{did you mean 'channel' instead of 'Channel'?}}
  %s = named.align_to %x [Channel, batch] : !x -> tensor<3x2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>
!dynamic = tensor<?x3xf32, #named.dims<N, C>>

// expected-note @below {{defined here with dimensions [N, C, W]}}
func.func @align_as_lower_rank(%x: !x, %dynamic: !dynamic) {
  // expected-error @below {{operand #1 has only rank 2}}
  %0 = named.align_as %x, %dynamic : !x, !dynamic -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [N, C, W]}}
func.func @permute_too_few_dims(%x: !x) {
  // expected-error @below {{the order lists 2 of its dimensions}}
  %0 = named.permute %x [N, C] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @permute_dim_twice(%x: !x) {
  // expected-error @below {{twice}}
  %0 = named.permute %x [N, C, 0] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @transpose_one_dim(%x: !x) {
  // expected-error @below {{swaps exactly two}}
  %0 = named.transpose %x [N] : !x -> tensor<2xf32>
  return
}

// -----

!nc = tensor<2x2xf32, #named.dims<N, C>>

// expected-note @below {{'N' comes from}}
func.func @refine_changes(%x: !nc) {
  // expected-error @below {{cannot turn 'N' at position 0 of operand #0 [N, C] into 'B'}}
  // expected-note @below {{only 'named.rename'}}
  %s = named.refine_names %x [B, ...] : !nc -> tensor<2x2xf32>
  return
}
