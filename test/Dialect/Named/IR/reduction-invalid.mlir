// RUN: named-opt %s -split-input-file -verify-diagnostics

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @sum_dim_twice(%x: !x) {
  // expected-error @below {{lists 'C' at position 1 of operand #0 [N, C, W] twice}}
  %0 = named.sum %x over [C, 1] : !x -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{defined here with dimensions [*, *]}}
func.func @sum_position_past_the_end(%plain: tensor<2x3xf32>) {
  // expected-error @below {{has rank 2, but the op refers to position 2}}
  %0 = named.sum %plain over [2] : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{defined here with dimensions [*, *]}}
func.func @sum_position_before_the_start(%plain: tensor<2x3xf32>) {
  // expected-error @below {{refers to position -3}}
  %0 = named.sum %plain over [-3] : tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @sum_wildcard(%x: !x) {
  // expected-error @below {{names or positions}}
  %0 = named.sum %x over [*] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @sum_position_overflows(%x: !x) {
  // expected-error @below {{integer value too large}}
  %0 = named.sum %x over [18446744073709551615] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @sum_result_rank(%x: !x) {
  // expected-error @below {{the sizes [N = 2, W = 4], but its type has [2]}}
  %0 = named.sum %x over [C] : !x -> tensor<2xf32>
  return
}

// -----

func.func @sum_result_size(%plain: tensor<2x3xf32>) {
  // expected-error @below {{the sizes [3], but its type has [2]}}
  %0 = named.sum %plain over [0] : tensor<2x3xf32> -> tensor<2xf32>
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

func.func @sum_one_type_for_a_smaller_result(%x: tensor<2x3xf32>) {
  // expected-error @below {{the sizes [3], but its type has [2, 3]}}
  %0 = named.sum %x over [0] : tensor<2x3xf32>
  return
}

// -----

!empty = tensor<0xf32, #named.dims<E>>

// expected-note @below {{'E' comes from argument #0}}
func.func @max_of_nothing(%empty: !empty) {
  // expected-error @below {{has size 0, but the op needs an element}}
  %0 = named.max %empty : !empty -> tensor<f32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @max_indices_shape(%x: !x) {
  // expected-error @below {{gives result #1 the sizes}}
  %0:2 = named.max %x over [C, W] : !x -> tensor<2xf32>, tensor<3xi64>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @cumsum_two_dims(%x: !x) {
  // expected-error @below {{runs over exactly one dimension}}
  %0 = named.cumsum %x over [N, C] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @cummax_indices_shape(%x: !x) {
  // expected-error @below {{gives result #1}}
  %0:2 = named.cummax %x over [C] : !x -> !x, tensor<3xi64>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @any_result_element(%x: !x) {
  // expected-error @below {{must be ranked tensor of i1}}
  %0 = named.any %x over [C, W] : !x -> tensor<2xf32>
  return
}

// -----

!empty = tensor<0xf32, #named.dims<E>>

// expected-note @below {{'E' comes from argument #0}}
func.func @median_of_nothing(%empty: !empty) {
  // expected-error @below {{has size 0, but the op needs an element}}
  %0 = named.median %empty : !empty -> tensor<f32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'C' comes from argument #0}}
func.func @kthvalue_k_too_large(%x: !x) {
  // expected-error @below {{'C' at position 1 of operand #0 [N, C, W] has size 3, but 'k'}}
  %0 = named.kthvalue %x k 4 over [C] : !x -> tensor<2xf32>
  return
}

// -----

!dynamic = tensor<?x3xf32, #named.dims<N, C>>

// expected-note @below {{'N' comes from argument #0}}
func.func @kthvalue_k_zero(%dynamic: !dynamic) {
  // expected-error @below {{which counts from 1, is 0}}
  %0 = named.kthvalue %dynamic k 0 over [N] : !dynamic -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @kthvalue_k_past_all_elements(%x: !x) {
  // expected-error @below {{has no such element to pick}}
  %0 = named.kthvalue %x k 25 : !x -> tensor<2xf32>
  return
}

// -----

func.func @kthvalue_k_of_scalar(%scalar: tensor<f32>) {
  // expected-error @below {{has no such element to pick}}
  %0 = named.kthvalue %scalar k 2 : tensor<f32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @kthvalue_missing_k(%x: !x) {
  // expected-error @below {{one 'index' operand for each '?'}}
  %0 = named.kthvalue %x k ? : !x -> tensor<2xf32>
  return
}

// -----

!empty = tensor<0xf32, #named.dims<E>>

// expected-note @below {{'E' comes from argument #0}}
func.func @norm_infinite_p_of_nothing(%empty: !empty) {
  // expected-error @below {{the op needs an element}}
  %0 = named.norm %empty p inf : !empty -> tensor<f32>
  return
}
