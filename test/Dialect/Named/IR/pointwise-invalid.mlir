// RUN: named-opt %s -split-input-file -verify-diagnostics

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @clamp_no_bound(%x: !x) {
  // expected-error @below {{takes two bounds, or one with either 'min' or 'max'}}
  %0 = named.clamp %x min : !x -> !x
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @clamp_one_bound_without_side(%x: !x) {
  // expected-error @below {{takes two bounds}}
  %0 = named.clamp %x, %x : !x, !x -> !x
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @clamp_both_sides(%x: !x) {
  // expected-error @below {{takes two bounds}}
  %0 = named.clamp %x, %x min max : !x, !x -> !x
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @clamp_two_bounds_with_side(%x: !x) {
  // expected-error @below {{takes two bounds}}
  %0 = named.clamp %x, %x, %x max : !x, !x, !x -> !x
  return
}

// -----

!mask = tensor<2x3xi1, #named.dims<N, C>>

func.func @clamp_i1_with_two_bounds(%mask: !mask) {
  // expected-error @below {{needs integers or floats}}
  %0 = named.clamp %mask, %mask, %mask : !mask, !mask, !mask -> tensor<2x3xi1>
  return
}

// -----

!mask = tensor<2x3xi1, #named.dims<N, C>>

// expected-note @below {{defined here with dimensions [N, C]}}
func.func @masked_fill_mask_rank(%long: tensor<4294967296xf32>, %mask: !mask, %scalar: tensor<f32>) {
  // expected-error @below {{the input has only rank 1}}
  %0 = named.masked_fill %long, %mask, %scalar : tensor<4294967296xf32>, !mask, tensor<f32> -> tensor<2xf32>
  return
}

// -----

!mask = tensor<2x3xi1, #named.dims<N, C>>

// expected-note @below {{defined here with dimensions [*, *]}}
func.func @masked_fill_value_rank(%plain: tensor<2x3xf32>, %mask: !mask) {
  // expected-error @below {{the value must have rank 0}}
  %0 = named.masked_fill %plain, %mask, %plain : tensor<2x3xf32>, !mask, tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

func.func @add_size_overflows(%tall: tensor<4294967296x1xf32>, %long: tensor<4294967296xf32>) {
  // expected-error @below {{number of elements overflows}}
  %0 = named.add %tall, %long : tensor<4294967296x1xf32>, tensor<4294967296xf32> -> tensor<2xf32>
  return
}

// -----

func.func @add_element_types(%plain: tensor<2x3xf32>, %ints: tensor<3x3xi32>) {
  // expected-error @below {{requires the same element type}}
  %0 = named.add %plain, %ints : tensor<2x3xf32>, tensor<3x3xi32> -> tensor<2xf32>
  return
}

// -----

func.func @add_one_operand(%plain: tensor<2x3xf32>) {
  // expected-error @below {{expected ','}}
  %0 = named.add %plain : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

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

// -----

func.func @add_one_operand_in_generic_form(%x: tensor<2xf32>) {
  // expected-error @below {{expected 2 operands}}
  %0 = "named.add"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{prior use here}}
func.func @add_one_type_for_different_operands(%x: tensor<2xf32>, %y: tensor<f32>) {
  // expected-error @below {{use of value '%y' expects different type than prior uses: 'tensor<2xf32>' vs 'tensor<f32>'}}
  %0 = named.add %x, %y : tensor<2xf32>
  return
}

// -----

func.func @add_two_types_and_no_result(%x: tensor<2xf32>) {
  // expected-error @below {{needs '->' and the result types, or else one type for all operands and the result}}
  %0 = named.add %x, %x : tensor<2xf32>, tensor<2xf32>
  return
}

// -----

func.func @add_too_few_operand_types(%x: tensor<2xf32>) {
  // expected-error @below {{needs a type for each operand before '->', which is 2, but has 1}}
  %0 = named.add %x, %x : tensor<2xf32> -> tensor<2xf32>
  return
}

// -----

!rank65 = tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>

func.func @exp_past_rank_limit(%rank65: !rank65) {
  // expected-error @below {{rank 65, which is over the limit of 64}}
  %0 = named.exp %rank65 : !rank65 -> tensor<2xf32>
  return
}

// -----

func.func @exp_of_integers(%ints: tensor<3x3xi32>) {
  // expected-error @below {{must be ranked tensor of f16, bf16, f32 or f64}}
  %0 = named.exp %ints : tensor<3x3xi32> -> tensor<2xf32>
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

func.func @exp_too_many_result_types(%x: tensor<2xf32>) {
  // expected-error @below {{has 2 result types, but gives at most 1}}
  %0:2 = named.exp %x : tensor<2xf32> -> tensor<2xf32>, tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [N, C, W]}}
func.func @assign_ranks(%plain: tensor<2x3xf32>, %x: !x) {
  // expected-error @below {{the target has rank 2}}
  %0 = named.assign %plain, %x : tensor<2x3xf32>, !x -> tensor<2xf32>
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

func.func @polygamma_negative_order(%plain: tensor<2x3xf32>) {
  // expected-error @below {{whose value is non-negative}}
  %0 = named.polygamma %plain order -1 : tensor<2x3xf32> -> tensor<2x3xf32>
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

func.func @eq_one_type_for_a_bool_result(%x: tensor<2xf32>) {
  // expected-error @below {{result #0 must be ranked tensor of i1, but got 'tensor<2xf32>'}}
  %0 = named.eq %x, %x : tensor<2xf32>
  return
}
