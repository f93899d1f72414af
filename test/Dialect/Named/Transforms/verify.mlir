// Mistakes that need names which the types leave out.
// RUN: grep -v expected- %s | named-opt -split-input-file -o /dev/null
// RUN: named-opt %s --named-verify -split-input-file -verify-diagnostics

// expected-note @below {{defined here with dimensions [N, *]}}
func.func @unknown_name(%x: tensor<2x3xf32, #named.dims<N, *>>) {
  // expected-error @below {{operand #0 has no dimension 'C'}}
  // expected-note @below {{dimension 1 is unnamed; 'named.refine_names' can name it}}
  %s = named.sum %x over [C] : tensor<2x3xf32, #named.dims<N, *>> -> tensor<2xf32, #named.dims<N>>
  return
}

// -----

!t = tensor<2x2xf32>

// expected-note @below {{'N' comes from argument #0 of @traced}}
func.func @traced(%x: !t {named.dims = #named.dims<N, C>}, %y: !t) {
  %e = named.exp %x : !t -> !t
  // expected-note @below {{'C' comes from this 'named.refine_names'}}
  %r = named.refine_names %y [N, C] : !t -> !t
  %t = named.transpose %r [N, C] : !t -> !t
  %c = tensor.cast %t : !t to tensor<?x2xf32>
  // expected-error @below {{matches 'N' at position 0 of operand #0 [N, C] with 'C' at position 0 of operand #1 [C, N]}}
  // expected-note @below {{'named.align_to [N, C]' on operand #1 makes the operands fit}}
  %s = named.add %e, %c : !t, tensor<?x2xf32> -> !t
  return
}

// -----

!a = tensor<2x2xf32, #named.dims<N, *>>
!b = tensor<2xf32, #named.dims<N>>

// expected-note @below {{'N' comes from argument #0}}
// expected-note @below {{'N' comes from argument #1}}
func.func @misaligned(%x: !a, %y: !b) {
  // expected-error @below {{has misaligned operands: 'N' at position 0 of operand #1 [N] faces an unnamed dimension at position 1 of operand #0 [N, *], which has 'N' at position 0}}
  // expected-note @below {{'named.align_to [N, *]' on operand #1 makes the operands fit}}
  %s = named.add %x, %y : !a, !b -> tensor<2x2xf32>
  return
}

// -----

!t = tensor<2x2xf32>

// The second and third ops fail only because the first did; the last is wrong
// on its own.
// expected-note @below {{'N' comes from}}
// expected-note @below {{'C' comes from}}
// expected-note @below {{defined here}}
func.func @each_mistake_once(%x: !t {named.dims = #named.dims<N, C>}) {
  %t = named.transpose %x [0, 1] : !t -> !t
  // expected-error @below {{matches 'N'}}
  // expected-note @below {{named.align_to}}
  %0 = named.add %x, %t : !t, !t -> !t
  %1 = named.softmax %0 over [C] : !t -> !t
  %2 = named.sum %1 over [N] : !t -> tensor<2xf32>
  // expected-error @below {{no dimension 'n'}}
  // expected-note @below {{did you mean 'N'?}}
  %3 = named.sum %x over [n] : !t -> tensor<2xf32>
  return
}

// -----

!n = tensor<2xf32, #named.dims<N>>

// expected-note @below {{'N' comes from}}
func.func @leaving_out_does_not_drop(%x: !n) {
  %0 = named.exp %x : !n -> tensor<2xf32>
  // expected-error @below {{'tensor.cast' op gives 'N' at position 0 of result #0 [N], but its type writes 'C'}}
  // expected-note @below {{only 'named.rename'}}
  %1 = tensor.cast %0 : tensor<2xf32> to tensor<2xf32, #named.dims<C>>
  %2 = named.rename %0 [*] : tensor<2xf32> -> tensor<2xf32>
  %3 = tensor.cast %2 : tensor<2xf32> to tensor<2xf32, #named.dims<C>>
  return
}

// -----

// With C, the ellipsis is one dimension; without it, two.
func.func @order_depends_on_names(%x: tensor<2x3xf32> {named.dims = #named.dims<*, C>}, %y: tensor<2x3xf32>) {
  %0 = named.align_to %x [C, ...] : tensor<2x3xf32> -> tensor<3x2xf32>
  // expected-error @below {{gives result #0 the sizes [C = 1, * = 2, * = 3], but its type has [3, 2]}}
  %1 = named.align_to %y [C, ...] : tensor<2x3xf32> -> tensor<3x2xf32>
  return
}

// -----

!x = tensor<5x8xf32, #named.dims<T, E>>
!w = tensor<8x8xf32, #named.dims<O, E>>

// expected-note @below {{'E' comes from argument #0}}
// expected-note @below {{'O' comes from argument #1}}
func.func @loose_matmul(%x: !x, %w: !w) {
  // expected-warning @below {{sums over differently named dimensions: 'E' at position 1 of operand #0 [T, E] and 'O' at position 0 of operand #1 [O, E]}}
  // expected-note @below {{'named.align_to [E, O]' on operand #1 makes the operands fit}}
  %0 = named.matmul %x, %w : !x, !w -> tensor<5x8xf32>
  return
}

// -----

!t = tensor<2x2xf32>

func.func @no_rule_gives_no_names(%x: !t {named.dims = #named.dims<N, C>}) {
  // expected-note @below {{defined here with dimensions [*, *]}}
  %0 = builtin.unrealized_conversion_cast %x : !t to !t
  // expected-error @below {{works by name, but there is an unnamed dimension at position 0 of operand #1 [*, *]}}
  // expected-note @below {{'named.refine_names' can name it}}
  %1 = named.contract %x, %0 over [C] : !t, !t -> tensor<2xf32>
  return
}

// -----

// Ops outside any function are checked too, in whatever order they stand.
// expected-error @below {{no dimension 'n'}}
// expected-note @below {{did you mean 'N'?}}
%2 = named.sum %1 over [n] : tensor<2xf32> -> tensor<f32>
// expected-note @below {{defined here with dimensions [N]}}
%1 = named.exp %0 : tensor<2xf32, #named.dims<N>> -> tensor<2xf32>
// expected-note @below {{'N' comes from this 'named.ones'}}
%0 = named.ones : tensor<2xf32, #named.dims<N>>

// -----

!column = tensor<4x1xf32, #named.dims<T, *>>
!row = tensor<1x4xf32, #named.dims<*, T>>

// expected-note @below {{'T' comes from argument #0}}
// expected-note @below {{'T' comes from argument #1}}
func.func @all_pairs_are_renamed_not_aligned(%x: !column, %y: !row) {
  // expected-error @below {{has misaligned operands}}
  // expected-note @below {{'named.rename [*, T2]' on operand #1 tells the two apart}}
  %s = named.sub %x, %y : !column, !row -> tensor<4x4xf32>
  return
}

// -----

!points = tensor<4x3xf32, #named.dims<N, D>>
!spread = tensor<4x1x3xf32, #named.dims<N, *, D>>

// expected-note @below {{'N' comes from argument #0}}
// expected-note @below {{'N' comes from argument #1}}
func.func @all_pairs_by_rank(%x: !spread, %y: !points) {
  // expected-error @below {{has misaligned operands}}
  // expected-note @below {{'named.rename [N2, D]' on operand #1 tells the two apart}}
  %s = named.sub %x, %y : !spread, !points -> tensor<4x4x3xf32>
  return
}

// -----

!scores = tensor<4x4xf32, #named.dims<T, K>>
!keys = tensor<1x4xf32, #named.dims<*, T>>

// expected-note @below {{'T' comes from argument #0}}
// expected-note @below {{'T' comes from argument #1}}
func.func @placed_dimension_is_not_moved(%x: !scores, %y: !keys) {
  // expected-error @below {{has misaligned operands}}
  // expected-note @below {{same dimension, 'named.rename [*, K]' on operand #1 makes the operands fit}}
  %s = named.add %x, %y : !scores, !keys -> tensor<4x4xf32>
  return
}
