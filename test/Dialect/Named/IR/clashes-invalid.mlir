// The ops' own verifiers find these, without the analysis.
// RUN: named-opt %s -split-input-file -verify-diagnostics

!nc = tensor<2x2xf32, #named.dims<N, C>>
!cn = tensor<2x2xf32, #named.dims<C, N>>

// expected-note @below {{'N' comes from argument #0 of @traced_through_ops}}
func.func @traced_through_ops(%x: !nc) {
  %e = named.exp %x : !nc -> !nc
  // expected-note @below {{'C' comes from this 'named.ones'}}
  %y = named.ones : !nc
  %t = named.transpose %y [0, 1] : !nc -> !cn
  // expected-error @below {{'named.add' op matches 'N' at position 0 of operand #0 [N, C] with 'C' at position 0 of operand #1 [C, N]}}
  // expected-note @below {{'named.align_to [N, C]' on operand #1 makes the operands fit}}
  %s = named.add %e, %t : !nc, !cn -> !nc
  return
}

// -----

!image = tensor<2x2x2xf32, #named.dims<N, C, W>>
!c = tensor<2xf32, #named.dims<C>>

// expected-note @below {{'C' comes from argument #0}}
// expected-note @below {{'W' comes from argument #1}}
func.func @lower_rank_first(%scale: !c, %x: !image) {
  // expected-error @below {{matches 'C' at position 0 of operand #0 [C] with 'W' at position 2 of operand #1 [N, C, W]}}
  // expected-note @below {{'named.align_to [N, C, W]' on operand #0 makes the operands fit}}
  %s = named.mul %scale, %x : !c, !image -> !image
  return
}

// -----

!a = tensor<2x3xf32, #named.dims<N, Channel>>
!b = tensor<3xf32, #named.dims<C>>

// expected-note @below {{'Channel' comes from argument #0}}
// expected-note @below {{'C' comes from argument #1}}
func.func @two_spellings(%x: !a, %y: !b) {
  // expected-error @below {{matches 'Channel' at position 1}}
  // expected-note @below {{if 'Channel' and 'C' are the same dimension, 'named.rename [Channel]' on operand #1 makes the operands fit}}
  %s = named.add %x, %y : !a, !b -> !a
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

!x = tensor<2x3xf32, #named.dims<batch, channel>>

// expected-note @below {{'channel' comes from argument #0}}
// expected-note @below {{defined here with dimensions [batch, channel]}}
func.func @typo(%x: !x) {
  // expected-error @below {{operand #0 has no dimension 'chanel'}}
  // expected-note @below {{did you mean 'channel'?}}
  %s = named.sum %x over [chanel] : !x -> tensor<2xf32>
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

!nc = tensor<2x2xf32, #named.dims<N, C>>

// expected-note @below {{'N' comes from}}
func.func @result_type_renames(%x: !nc) {
  // expected-error @below {{gives 'N' at position 0 of result #0 [N, C], but its type writes 'B'}}
  // expected-note @below {{only 'named.rename' changes or drops a name}}
  %s = named.exp %x : !nc -> tensor<2x2xf32, #named.dims<B, *>>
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

!nc = tensor<2x2xf32, #named.dims<N, C>>

// expected-note @below {{'N' comes from}}
func.func @refine_changes(%x: !nc) {
  // expected-error @below {{cannot turn 'N' at position 0 of operand #0 [N, C] into 'B'}}
  // expected-note @below {{only 'named.rename'}}
  %s = named.refine_names %x [B, ...] : !nc -> tensor<2x2xf32>
  return
}

// -----

!nc = tensor<2x2xf32, #named.dims<N, C>>
!cn = tensor<2x2xf32, #named.dims<C, N>>

// expected-note @below {{'N' comes from argument #0}}
// expected-note @below {{'C' comes from argument #1}}
func.func @target_differs(%out: !nc, %x: !cn) {
  // expected-error @below {{writes 'C' at position 0 of operand #1 [C, N] into 'N' at position 0 of operand #0 [N, C]}}
  // expected-note @below {{'named.align_to [N, C]' on operand #1}}
  %s = named.assign %out, %x : !nc, !cn -> !nc
  return
}

// -----

!a = tensor<2x3xf32, #named.dims<N, C>>
!b = tensor<4xf32, #named.dims<C>>

// expected-note @below {{'C' comes from argument #0}}
// expected-note @below {{'C' comes from argument #1}}
func.func @sizes(%x: !a, %y: !b) {
  // expected-error @below {{needs equal sizes, but 'C' at position 1 of operand #0 [N, C] has size 3 and 'C' at position 0 of operand #1 [C] has size 4}}
  %s = named.add %x, %y : !a, !b -> !a
  return
}

// -----

// The sizes alone make this an error, but the names explain it.
// expected-note @below {{'N' comes from argument #0}}
// expected-note @below {{'C' comes from argument #0}}
func.func @sizes_in_plain_types(%x: tensor<2x3xf32> {named.dims = #named.dims<N, C>}) {
  %e = named.exp %x : tensor<2x3xf32> -> tensor<2x3xf32>
  %t = named.transpose %e [N, C] : tensor<2x3xf32> -> tensor<3x2xf32>
  // expected-error @below {{matches 'N' at position 0 of operand #0 [N, C] with 'C' at position 0 of operand #1 [C, N]}}
  // expected-note @below {{'named.align_to [N, C]' on operand #1}}
  %s = named.add %e, %t : tensor<2x3xf32>, tensor<3x2xf32> -> tensor<2x3xf32>
  return
}
