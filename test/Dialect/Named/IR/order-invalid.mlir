// RUN: named-opt %s -split-input-file -verify-diagnostics

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'C' comes from argument #0}}
func.func @topk_k_too_large(%x: !x) {
  // expected-error @below {{[N, C, W] has size 3, but 'k' is 4}}
  %0 = named.topk %x k 4 over [C] : !x -> tensor<2xf32>
  return
}

// -----

!dynamic = tensor<?x3xf32, #named.dims<N, C>>

// expected-note @below {{'N' comes from argument #0}}
func.func @topk_negative_k(%dynamic: !dynamic) {
  // expected-error @below {{but 'k' is -1}}
  %0 = named.topk %dynamic k -1 over [N] : !dynamic -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{defined here with dimensions []}}
func.func @topk_k_of_scalar(%scalar: tensor<f32>) {
  // expected-error @below {{has rank 0, but 'k' is 2}}
  %0 = named.topk %scalar k 2 over [0] : tensor<f32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @sort_two_dims(%x: !x) {
  // expected-error @below {{runs over exactly one dimension}}
  %0 = named.sort %x over [N, C] : !x -> tensor<2xf32>
  return
}

// -----

func.func @sort_one_type_for_two_results(%x: tensor<2xf32>) {
  // expected-error @below {{operation defines 1 results but was provided 2 to bind}}
  %values, %indices = named.sort %x over [0] : tensor<2xf32>
  return
}

// -----

func.func @searchsorted_no_dim(%p: tensor<3xf32>) {
  // expected-error @below {{searches exactly one dimension}}
  %0 = named.searchsorted %p, %p over [] : tensor<3xf32>, tensor<3xf32> -> tensor<2xi64>
  return
}

// -----

// expected-note @below {{defined here}}
func.func @searchsorted_rank(%p: tensor<3xf32>, %v: tensor<2x2xf32>) {
  // expected-error @below {{the input has rank 1}}
  %0 = named.searchsorted %p, %v over [0] : tensor<3xf32>, tensor<2x2xf32> -> tensor<2xi64>
  return
}
