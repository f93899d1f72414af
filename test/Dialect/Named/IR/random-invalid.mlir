// RUN: named-opt %s -split-input-file -verify-diagnostics

!dynamic = tensor<?x3xf32, #named.dims<N, C>>
!chances = tensor<3xf64, #named.dims<P>>

// expected-note @below {{'C' comes from argument #0}}
// expected-note @below {{'P' comes from argument #1}}
func.func @bernoulli_names(%dynamic: !dynamic, %chances: !chances) {
  // expected-error @below {{matches 'C'}}
  // expected-note @below {{if 'C' and 'P' are the same dimension, 'named.rename [C]' on operand #1 makes the operands fit}}
  %0 = named.bernoulli %dynamic, %chances seed 0 : !dynamic, !chances -> tensor<2xf32>
  return
}

// -----

!chances = tensor<3xf64, #named.dims<P>>

// expected-note @below {{defined here with dimensions [P]}}
func.func @bernoulli_parameter_rank(%scalar: tensor<f32>, %chances: !chances) {
  // expected-error @below {{the result has only rank 0}}
  %0 = named.bernoulli %scalar, %chances seed 0 : tensor<f32>, !chances -> tensor<2xf32>
  return
}

// -----

!chances = tensor<3xf64, #named.dims<P>>

func.func @bernoulli_missing_seed(%plain: tensor<2x3xf32>, %chances: !chances) {
  // expected-error @below {{which is 1, but has 0}}
  %0 = named.bernoulli %plain, %chances seed ? : tensor<2x3xf32>, !chances -> tensor<2xf32>
  return
}

// -----

func.func @bernoulli_parameter_element(%plain: tensor<2x3xf32>, %scalar: tensor<f32>) {
  // expected-error @below {{must be ranked tensor of f64}}
  %0 = named.bernoulli %plain, %scalar seed 0 : tensor<2x3xf32>, tensor<f32> -> tensor<2xf32>
  return
}

// -----

!chances = tensor<3xf64, #named.dims<P>>

func.func @dropout_result_element(%plain: tensor<2x3xf32>, %chances: !chances) {
  // expected-error @below {{same element type}}
  %0 = named.dropout %plain, %chances seed 0 : tensor<2x3xf32>, !chances -> tensor<2x3xf64>
  return
}

// -----

func.func @multinomial_no_dim(%p: tensor<3xf32>) {
  // expected-error @below {{takes its classes from exactly one dimension}}
  %0 = named.multinomial %p over [] samples 2 seed 0 : tensor<3xf32> -> tensor<2xi64>
  return
}

// -----

func.func @multinomial_no_samples(%p: tensor<3xf32>) {
  // expected-error @below {{needs 1 or more samples, not 0}}
  %0 = named.multinomial %p over [0] samples 0 seed 0 : tensor<3xf32> -> tensor<2xi64>
  return
}

// -----

func.func @multinomial_too_many_samples(%p: tensor<3xf32>) {
  // expected-error @below {{has size 3, but the op draws 4 samples without replacement}}
  %0 = named.multinomial %p over [0] samples 4 seed 0 : tensor<3xf32> -> tensor<2xi64>
  return
}

// -----

func.func @multinomial_no_classes(%p: tensor<0xf32>) {
  // expected-error @below {{has size 0, but the op needs an element}}
  %0 = named.multinomial %p over [0] samples 2 replacement seed 0 : tensor<0xf32> -> tensor<2xi64>
  return
}
