// RUN: named-opt %s -split-input-file -verify-diagnostics

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @layer_norm_no_dims(%x: !x) {
  // expected-error @below {{at least one dimension}}
  %0 = named.layer_norm %x over [] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'W' comes from argument #0}}
func.func @layer_norm_sizes(%x: !x) {
  // expected-error @below {{the op expects 5}}
  %0 = named.layer_norm %x over [W] sizes [5] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [*, *]}}
func.func @layer_norm_weight_rank(%x: !x, %plain: tensor<2x3xf32>) {
  // expected-error @below {{must match 1 of the input's}}
  %0 = named.layer_norm %x, %plain over [W] : !x, tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @layer_norm_too_many_operands(%x: !x) {
  // expected-error @below {{at most a weight and a bias}}
  %0 = named.layer_norm %x, %x, %x, %x over [W] : !x, !x, !x, !x -> tensor<2xf32>
  return
}

// -----

func.func @batch_norm_sizes(%plain: tensor<2x3xf32>, %long: tensor<4294967296xf32>) {
  // expected-error @below {{needs equal sizes}}
  %0 = named.batch_norm %plain, %long, %long channel [1] : tensor<2x3xf32>, tensor<4294967296xf32>, tensor<4294967296xf32> -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{defined here with dimensions [*]}}
func.func @attention_query_rank(%long: tensor<4294967296xf32>, %plain: tensor<2x3xf32>) {
  // expected-error @below {{needs rank 2 or more}}
  %0 = named.attention %long, %plain, %plain : tensor<4294967296xf32>, tensor<2x3xf32>, tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [N, C, W]}}
func.func @attention_mask_rank(%plain: tensor<2x3xf32>, %x: !x) {
  // expected-error @below {{the result has only rank 2}}
  %0 = named.attention %plain, %plain, %plain, %x : tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, !x -> tensor<2xf32>
  return
}

// -----

func.func @attention_mask_element(%plain: tensor<2x3xf32>, %ints: tensor<3x3xi32>) {
  // expected-error @below {{f16, bf16, f32, f64 or i1}}
  %0 = named.attention %plain, %plain, %plain, %ints : tensor<2x3xf32>, tensor<2x3xf32>, tensor<2x3xf32>, tensor<3x3xi32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @mse_loss_mean_and_sum(%x: !x) {
  // expected-error @below {{but not both}}
  %0 = named.mse_loss %x, %x mean sum : !x, !x -> tensor<f32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [*]}}
func.func @cross_entropy_target_rank(%x: !x, %index: tensor<2xi64>) {
  // expected-error @below {{rank 2 without its classes}}
  %0 = named.cross_entropy %x, %index over [C] : !x, tensor<2xi64> -> tensor<2xf32>
  return
}

// -----

func.func @cross_entropy_smoothing_out_of_range(%plain: tensor<2x3xf32>, %index: tensor<2xi64>) {
  // expected-error @below {{'smoothing' from 0}}
  %0 = named.cross_entropy %plain, %index over [1] smoothing 2 : tensor<2x3xf32>, tensor<2xi64> -> tensor<2xf32>
  return
}

// -----

!chances = tensor<3xf64, #named.dims<P>>

func.func @cross_entropy_weight_element(%plain: tensor<2x3xf32>, %index: tensor<2xi64>, %chances: !chances) {
  // expected-error @below {{the input's element type}}
  %0 = named.cross_entropy %plain, %index, %chances over [1] : tensor<2x3xf32>, tensor<2xi64>, !chances -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'C' comes from argument #0}}
func.func @group_norm_indivisible(%x: !x) {
  // expected-error @below {{must divide into 2 groups}}
  %0 = named.group_norm %x channel [C] groups 2 over [W] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @group_norm_no_groups(%x: !x) {
  // expected-error @below {{1 or more 'groups'}}
  %0 = named.group_norm %x channel [C] groups 0 over [W] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @group_norm_channel_twice(%x: !x) {
  // expected-error @below {{twice}}
  %0 = named.group_norm %x channel [C] groups 3 over [1] : !x -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{defined here}}
func.func @rms_norm_weight_rank(%x: tensor<2x3xf32>) {
  // expected-error @below {{it must match 1 of the input's dimensions}}
  %0 = named.rms_norm %x, %x over [1] : tensor<2x3xf32>, tensor<2x3xf32> -> tensor<2xf32>
  return
}
