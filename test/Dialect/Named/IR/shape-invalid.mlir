// RUN: named-opt %s -split-input-file -verify-diagnostics

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'C' comes from argument #0}}
func.func @narrow_past_the_end(%x: !x) {
  // expected-error @below {{has size 3, but the op takes 2 from 2 on}}
  %0 = named.narrow %x C from 2 length 2 : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'C' comes from argument #0}}
func.func @narrow_start_out_of_range(%x: !x) {
  // expected-error @below {{has size 3, but the start is -4}}
  %0 = named.narrow %x C from -4 length 0 : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @narrow_negative_length(%x: !x) {
  // expected-error @below {{needs a length of 0 or more}}
  %0 = named.narrow %x C from 0 length -1 : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'W' comes from argument #0}}
// expected-note @below {{'C' comes from argument #0}}
func.func @flatten_reversed_dims(%x: !x) {
  // expected-error @below {{needs adjacent dimensions in order}}
  // expected-note @below {{'named.align_to' can put them side by side first}}
  %0 = named.flatten %x [W, C] into F : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'N' comes from argument #0}}
// expected-note @below {{'W' comes from argument #0}}
func.func @flatten_gap(%x: !x) {
  // expected-error @below {{needs adjacent dimensions in order}}
  // expected-note @below {{'named.align_to' can put them side by side first}}
  %0 = named.flatten %x [N, W] into F : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'N' comes from argument #0}}
func.func @flatten_onto_existing_name(%x: !x) {
  // expected-error @below {{the name 'N' twice}}
  // expected-note @below {{'named.rename [N2, C, W]' on operand #0 tells the two apart}}
  %0 = named.flatten %x [C, W] into N : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @flatten_open_range(%x: !x) {
  // expected-error @below {{[FIRST, ..., LAST]}}
  %0 = named.flatten %x [N, ...] into F : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @flatten_no_dims(%x: !x) {
  // expected-error @below {{needs a list of dimensions}}
  %0 = named.flatten %x [] into F : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'W' comes from argument #0}}
func.func @unflatten_indivisible(%x: !x) {
  // expected-error @below {{does not split into [3, -1]}}
  %0 = named.unflatten %x W into [A = 3, B = -1] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @unflatten_two_inferred_sizes(%x: !x) {
  // expected-error @below {{at most one -1}}
  %0 = named.unflatten %x W into [A = -1, B = -1] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @unflatten_name_twice(%x: !x) {
  // expected-error @below {{the name 'A' twice}}
  %0 = named.unflatten %x W into [A = 2, A = 2] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @unflatten_missing_size(%x: !x) {
  // expected-error @below {{one 'index' operand for each '?'}}
  %0 = named.unflatten %x W into [A = ?] : !x -> tensor<2xf32>
  return
}

// -----

!empty = tensor<0xf32, #named.dims<E>>

func.func @unflatten_inferred_beside_zero(%empty: !empty) {
  // expected-error @below {{beside a size of 0}}
  %0 = named.unflatten %empty E into [A = 0, B = -1] : !empty -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @unflatten_sizes_overflow(%x: !x) {
  // expected-error @below {{product overflows}}
  %0 = named.unflatten %x W into [A = 4, B = 4611686018427387905] : !x -> tensor<2xf32>
  return
}

// -----

!dynamic = tensor<?x3xf32, #named.dims<N, C>>

// expected-note @below {{'N' comes from argument #0}}
func.func @squeeze_dynamic_dim(%dynamic: !dynamic) {
  // expected-error @below {{'N' at position 0 of operand #0 [N, C] has a dynamic size}}
  %0 = named.squeeze %dynamic [N] : !dynamic -> tensor<2xf32>
  return
}

// -----

!dynamic = tensor<?x3xf32, #named.dims<N, C>>

// expected-note @below {{'N' comes from argument #0}}
func.func @squeeze_dynamic_by_default(%dynamic: !dynamic) {
  // expected-error @below {{has a dynamic size}}
  %0 = named.squeeze %dynamic : !dynamic -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'C' comes from argument #0}}
func.func @expand_size_not_one(%x: !x) {
  // expected-error @below {{only size 1 broadcasts to 5}}
  %0 = named.expand %x to [2, 5, 4] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @expand_keeps_new_dim(%x: !x) {
  // expected-error @below {{-1 to keep a dimension}}
  %0 = named.expand %x to [-1, 2, 3, 4] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [N, C, W]}}
func.func @expand_too_few_sizes(%x: !x) {
  // expected-error @below {{has rank 3, but the sizes are only [3, 4]}}
  %0 = named.expand %x to [3, 4] : !x -> tensor<2xf32>
  return
}

// -----

!rank64 = tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>

func.func @expand_past_rank_limit(%rank64: !rank64) {
  // expected-error @below {{rank 65; the limit is 64}}
  %0 = named.expand %rank64 to [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1] : !rank64 -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'C' comes from argument #0}}
func.func @select_index_out_of_range(%x: !x) {
  // expected-error @below {{has size 3, but the index is 3}}
  %0 = named.select %x C at 3 : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @select_extra_operand(%x: !x, %n: index) {
  // expected-error @below {{which is 0, but has 1}}
  %0 = named.select %x, %n C at 0 : !x, index -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @slice_zero_step(%x: !x) {
  // expected-error @below {{needs a step of 1 or more}}
  %0 = named.slice %x C step 0 : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @diagonal_dim_twice(%x: !x) {
  // expected-error @below {{twice}}
  %0 = named.diagonal %x [C, C] : !x -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{defined here with dimensions []}}
func.func @diagonal_of_scalar(%scalar: tensor<f32>) {
  // expected-error @below {{has rank 0}}
  %0 = named.diagonal %scalar [0, -1] : tensor<f32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [*, *]}}
func.func @cat_ranks(%x: !x, %plain: tensor<2x3xf32>) {
  // expected-error @below {{has rank 2, but operand #0 has rank 3}}
  %0 = named.cat %x, %plain over [0] : !x, tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

!huge = tensor<4611686018427387904xf32>

func.func @cat_size_overflows(%huge: !huge) {
  // expected-error @below {{number of elements overflows}}
  %0 = named.cat %huge, %huge over [0] : !huge, !huge -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @movedim_destination_count(%x: !x) {
  // expected-error @below {{needs one destination for each}}
  %0 = named.movedim %x [N, C] to [0] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @movedim_destination_twice(%x: !x) {
  // expected-error @below {{lists 'W' at position 2}}
  %0 = named.movedim %x [N, C] to [W, 2] : !x -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{defined here with dimensions []}}
func.func @movedim_of_scalar(%scalar: tensor<f32>) {
  // expected-error @below {{has rank 0}}
  %0 = named.movedim %scalar [0, -1] to [0, -1] : tensor<f32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @align_tensors_place_out_of_range(%x: !x) {
  // expected-error @below {{needs a 'place' below 1}}
  %0 = named.align_tensors %x place 1 : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>
!chances = tensor<3xf64, #named.dims<P>>

// expected-note @below {{'N' comes from argument #0}}
// expected-note @below {{'C' comes from argument #0}}
// expected-note @below {{'W' comes from argument #0}}
// expected-note @below {{'P' comes from argument #1}}
func.func @align_tensors_no_common_order(%x: !x, %chances: !chances) {
  // expected-error @below {{some lack 'N', 'C', 'W', 'P'}}
  // expected-note @below {{with 'outer', the names are in the order of first appearance}}
  %0 = named.align_tensors %x, %chances : !x, !chances -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [N, C, W]}}
func.func @unsqueeze_position_out_of_range(%x: !x) {
  // expected-error @below {{refers to position 4}}
  %0 = named.unsqueeze %x at 4 : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [N, C, W]}}
func.func @unsqueeze_unknown_name(%x: !x) {
  // expected-error @below {{has no dimension 'H'}}
  %0 = named.unsqueeze %x at H : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'W' comes from argument #0}}
func.func @unsqueeze_onto_existing_name(%x: !x) {
  // expected-error @below {{the name 'W' twice}}
  // expected-note @below {{'named.rename [N, C, W2]' on operand #0 tells the two apart}}
  %0 = named.unsqueeze %x at 0 into W : !x -> tensor<2xf32>
  return
}

// -----

!rank64 = tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>

func.func @unsqueeze_past_rank_limit(%rank64: !rank64) {
  // expected-error @below {{rank 65; the limit is 64}}
  %0 = named.unsqueeze %rank64 at 0 : !rank64 -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [*, *]}}
func.func @stack_ranks(%x: !x, %plain: tensor<2x3xf32>) {
  // expected-error @below {{has rank 2, but operand #0 has rank 3}}
  %0 = named.stack %x, %plain at 0 : !x, tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'N' comes from argument #0}}
func.func @reshape_named_input(%x: !x) {
  // expected-error @below {{needs a tensor with no name}}
  // expected-note @below {{'named.flatten' and 'named.unflatten' change sizes by name}}
  %0 = named.reshape %x to [-1] : !x -> tensor<2xf32>
  return
}

// -----

func.func @reshape_element_count(%plain: tensor<2x3xf32>) {
  // expected-error @below {{the elements of [2, 3] the sizes [4]}}
  %0 = named.reshape %plain to [4] : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

func.func @reshape_two_inferred_sizes(%plain: tensor<2x3xf32>) {
  // expected-error @below {{at most one -1}}
  %0 = named.reshape %plain to [-1, -1] : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @roll_shift_count(%x: !x) {
  // expected-error @below {{needs one shift for each}}
  %0 = named.roll %x over [N] by [1, 2] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @roll_missing_shift(%x: !x) {
  // expected-error @below {{which is 1, but has 0}}
  %0 = named.roll %x by [?] : !x -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{defined here with dimensions [*]}}
func.func @tril_of_vector(%long: tensor<4294967296xf32>) {
  // expected-error @below {{needs rank 2 or more}}
  %0 = named.tril %long : tensor<4294967296xf32> -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{prior use here}}
func.func @tril_one_type_for_an_index(%x: tensor<2x3xf32>, %n: index) {
  // expected-error @below {{use of value '%n' expects different type than prior uses: 'tensor<2x3xf32>' vs 'index'}}
  %0 = named.tril %x, %n diagonal ? : tensor<2x3xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @repeat_negative(%x: !x) {
  // expected-error @below {{a count of 0 or more}}
  %0 = named.repeat %x over [C] by [-1] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'W' comes from argument #0}}
func.func @repeat_overflow(%x: !x) {
  // expected-error @below {{overflows with the copies}}
  %0 = named.repeat %x over [W] by [4611686018427387904] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @repeat_interleave_counts(%x: !x) {
  // expected-error @below {{for each listed dimension}}
  %0 = named.repeat_interleave %x over [C, W] by [2] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @slice_scatter_step(%x: !x, %a: !x) {
  // expected-error @below {{a step of 1 or more}}
  %0 = named.slice_scatter %x, %a W step 0 : !x, !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'W' comes from argument #0}}
func.func @slice_scatter_past_the_end(%x: !x, %a: tensor<2x3x2xf32>) {
  // expected-error @below {{reaches past its end}}
  %0 = named.slice_scatter %x, %a W from 1 step 3 : !x, tensor<2x3x2xf32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'C' comes from argument #0}}
func.func @slice_scatter_other_size(%x: !x, %a: tensor<2x1x2xf32>) {
  // expected-error @below {{needs equal sizes}}
  %0 = named.slice_scatter %x, %a W : !x, tensor<2x1x2xf32> -> tensor<2xf32>
  return
}
