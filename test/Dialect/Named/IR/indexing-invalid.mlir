// RUN: named-opt %s -split-input-file -verify-diagnostics

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @lookup_no_dim(%x: !x, %index: tensor<2xi64>) {
  // expected-error @below {{indexes exactly one dimension}}
  %0 = named.lookup %x, %index over [] : !x, tensor<2xi64> -> tensor<2xf32>
  return
}

// -----

!empty = tensor<0xf32, #named.dims<E>>

// expected-note @below {{'E' comes from argument #0}}
func.func @lookup_into_empty_dim(%empty: !empty, %index: tensor<2xi64>) {
  // expected-error @below {{has size 0, but the index has elements}}
  %0 = named.lookup %empty, %index over [E] : !empty, tensor<2xi64> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'C' comes from argument #0}}
func.func @lookup_padding_past_the_end(%x: !x, %index: tensor<2xi64>) {
  // expected-error @below {{size 3, but padding_idx is 3}}
  %0 = named.lookup %x, %index over [C] padding_idx 3 : !x, tensor<2xi64> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'C' comes from argument #0}}
func.func @lookup_padding_before_the_start(%x: !x, %index: tensor<2xi64>) {
  // expected-error @below {{but padding_idx is -4}}
  %0 = named.lookup %x, %index over [C] padding_idx -4 : !x, tensor<2xi64> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @lookup_float_index(%x: !x, %plain: tensor<2x3xf32>) {
  // expected-error @below {{must be ranked tensor of i64}}
  %0 = named.lookup %x, %plain over [N] : !x, tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [*, *]}}
func.func @index_select_matrix_index(%x: !x, %indices: tensor<2x2xi64>) {
  // expected-error @below {{the index must have rank 0 or 1}}
  %0 = named.index_select %x, %indices over [C] : !x, tensor<2x2xi64> -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{defined here with dimensions [*, *]}}
func.func @gather_index_rank(%long: tensor<4294967296xf32>, %indices: tensor<2x2xi64>) {
  // expected-error @below {{the input has only rank 1}}
  %0 = named.gather %long, %indices over [0] : tensor<4294967296xf32>, tensor<2x2xi64> -> tensor<2xf32>
  return
}

// -----

func.func @gather_sizes(%plain: tensor<2x3xf32>, %indices: tensor<2x2xi64>) {
  // expected-error @below {{has size 3 and}}
  %0 = named.gather %plain, %indices over [0] : tensor<2x3xf32>, tensor<2x2xi64> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [*]}}
func.func @gather_batch_length(%x: !x, %index: tensor<2xi64>) {
  // expected-error @below {{'batch' has length 2}}
  %0 = named.gather %x, %index over [C] batch [N, W] : !x, tensor<2xi64> -> tensor<2xf32>
  return
}

// -----

func.func @gather_batch_is_indexed(%plain: tensor<2x3xf32>, %index: tensor<2xi64>) {
  // expected-error @below {{twice}}
  %0 = named.gather %plain, %index over [0] batch [0] : tensor<2x3xf32>, tensor<2xi64> -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{defined here with dimensions [*]}}
func.func @scatter_add_index_rank(%plain: tensor<2x3xf32>, %index: tensor<2xi64>) {
  // expected-error @below {{the input has rank 2}}
  %0 = named.scatter_add %plain, %index, %plain over [0] : tensor<2x3xf32>, tensor<2xi64>, tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

func.func @index_add_sizes(%plain: tensor<2x3xf32>, %index: tensor<2xi64>) {
  // expected-error @below {{has size 2 and}}
  %0 = named.index_add %plain, %index, %plain over [1] : tensor<2x3xf32>, tensor<2xi64>, tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

func.func @index_add_source_element(%plain: tensor<2x3xf32>, %index: tensor<2xi64>, %ints: tensor<3x3xi32>) {
  // expected-error @below {{same element type}}
  %0 = named.index_add %plain, %index, %ints over [0] : tensor<2x3xf32>, tensor<2xi64>, tensor<3x3xi32> -> tensor<2xf32>
  return
}

// -----

func.func @one_hot_no_classes(%index: tensor<2xi64>) {
  // expected-error @below {{needs 1 or more classes}}
  %0 = named.one_hot %index classes 0 : tensor<2xi64> -> tensor<2x0xi64>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>
!mask = tensor<2x3xi1, #named.dims<N, C>>

// expected-note @below {{'C' comes from argument #0}}
// expected-note @below {{'N' comes from argument #1}}
func.func @masked_select_names(%x: !x, %mask: !mask) {
  // expected-error @below {{matches 'C'}}
  // expected-note @below {{'named.align_to [N, C, W]' on operand #1 makes the operands fit}}
  %0 = named.masked_select %x, %mask : !x, !mask -> tensor<2xf32>
  return
}

// -----

!mask = tensor<2x3xi1, #named.dims<N, C>>

func.func @masked_select_result_rank(%plain: tensor<2x3xf32>, %mask: !mask) {
  // expected-error @below {{the sizes [?]}}
  %0 = named.masked_select %plain, %mask : tensor<2x3xf32>, !mask -> tensor<?x?xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [*, *]}}
func.func @index_fill_matrix_index(%x: !x, %indices: tensor<2x2xi64>, %scalar: tensor<f32>) {
  // expected-error @below {{must have rank 0 or 1}}
  %0 = named.index_fill %x, %indices, %scalar over [C] : !x, tensor<2x2xi64>, tensor<f32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [*, *]}}
func.func @index_fill_value_rank(%x: !x, %index: tensor<2xi64>, %plain: tensor<2x3xf32>) {
  // expected-error @below {{the value must have rank 0}}
  %0 = named.index_fill %x, %index, %plain over [C] : !x, tensor<2xi64>, tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @index_fill_two_dims(%x: !x, %index: tensor<2xi64>, %scalar: tensor<f32>) {
  // expected-error @below {{exactly one dimension}}
  %0 = named.index_fill %x, %index, %scalar over [N, C] : !x, tensor<2xi64>, tensor<f32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @index_too_few(%x: !x, %a: tensor<5xi64>) {
  // expected-error @below {{an index for each}}
  %0 = named.index %x, %a over [C, W] : !x, tensor<5xi64> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @index_sizes(%x: !x, %a: tensor<5xi64>, %b: tensor<6xi64>) {
  // expected-error @below {{needs equal sizes}}
  %0 = named.index %x, %a, %b over [C, W] : !x, tensor<5xi64>, tensor<6xi64> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [N, C, W]}}
func.func @index_put_source_rank(%x: !x, %a: !x, %b: tensor<5xi64>, %c: tensor<5xi64>) {
  // expected-error @below {{only rank 2}}
  %0 = named.index_put %x, %a, %b, %c over [C, W] : !x, !x, tensor<5xi64>, tensor<5xi64> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @index_put_source_size(%x: !x, %a: tensor<6xf32>, %b: tensor<5xi64>) {
  // expected-error @below {{needs equal sizes}}
  %0 = named.index_put %x, %a, %b over [W] : !x, tensor<6xf32>, tensor<5xi64> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [*]}}
func.func @scatter_index_rank(%x: !x, %a: tensor<5xi64>, %b: !x) {
  // expected-error @below {{the input has rank 3}}
  %0 = named.scatter %x, %a, %b over [W] : !x, tensor<5xi64>, !x -> tensor<2xf32>
  return
}

// -----

func.func @scatter_reduce_unknown_reduction(%x: tensor<2xf32>, %i: tensor<2xi64>) {
  // expected-error @below {{needs the 'reduce' "sum", "prod", "mean", "amax" or "amin", but has "max"}}
  %0 = named.scatter_reduce %x, %i, %x over [0] reduce "max" : tensor<2xf32>, tensor<2xi64>, tensor<2xf32> -> tensor<2xf32>
  return
}

// -----

func.func @scatter_reduce_mean_of_booleans(%x: tensor<2xi1>, %i: tensor<2xi64>) {
  // expected-error @below {{needs integers or floats for a mean}}
  %0 = named.scatter_reduce %x, %i, %x over [0] reduce "mean" : tensor<2xi1>, tensor<2xi64>, tensor<2xi1> -> tensor<2xi1>
  return
}

// -----

// expected-note @below {{'N' comes from argument #0}}
// expected-note @below {{'C' comes from argument #1}}
func.func @masked_scatter_names(%x: tensor<2xf32, #named.dims<N>>, %m: tensor<2xi1, #named.dims<C>>) {
  // expected-error @below {{matches 'N'}}
  // expected-note @below {{are the same dimension}}
  %0 = named.masked_scatter %x, %m, %x : tensor<2xf32, #named.dims<N>>, tensor<2xi1, #named.dims<C>>, tensor<2xf32, #named.dims<N>> -> tensor<2xf32>
  return
}

// -----

func.func @nonzero_columns(%x: tensor<2x3xf32>) {
  // expected-error @below {{[?, 2]}}
  %0 = named.nonzero %x : tensor<2x3xf32> -> tensor<?x3xi64>
  return
}

// -----

func.func @embedding_bag_unknown_mode(%w: tensor<4x3xf32>, %i: tensor<5xi64>, %o: tensor<2xi64>) {
  // expected-error @below {{needs the 'mode' "sum", "mean" or "max", but has "min"}}
  %0 = named.embedding_bag %w, %i, %o mode "min" : tensor<4x3xf32>, tensor<5xi64>, tensor<2xi64> -> tensor<2x3xf32>
  return
}

// -----

func.func @embedding_bag_weighted_mean(%w: tensor<4x3xf32>, %i: tensor<5xi64>, %o: tensor<2xi64>, %s: tensor<5xf32>) {
  // expected-error @below {{takes per-sample weights only with the 'mode' "sum"}}
  %0 = named.embedding_bag %w, %i, %o, %s mode "mean" : tensor<4x3xf32>, tensor<5xi64>, tensor<2xi64>, tensor<5xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @embedding_bag_weights_type(%w: tensor<4x3xf32>, %i: tensor<5xi64>, %o: tensor<2xi64>, %s: tensor<5xf64>) {
  // expected-error @below {{needs per-sample weights of the weight's element type}}
  %0 = named.embedding_bag %w, %i, %o, %s mode "sum" : tensor<4x3xf32>, tensor<5xi64>, tensor<2xi64>, tensor<5xf64> -> tensor<2x3xf32>
  return
}

// -----

// expected-note @below {{defined here}}
func.func @embedding_bag_table_rank(%w: tensor<4xf32>, %i: tensor<5xi64>, %o: tensor<2xi64>) {
  // expected-error @below {{a table of rows needs rank 2}}
  %0 = named.embedding_bag %w, %i, %o mode "sum" : tensor<4xf32>, tensor<5xi64>, tensor<2xi64> -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{defined here}}
func.func @embedding_bag_indices_rank(%w: tensor<4x3xf32>, %i: tensor<2x5xi64>, %o: tensor<2xi64>) {
  // expected-error @below {{it must have rank 1}}
  %0 = named.embedding_bag %w, %i, %o mode "sum" : tensor<4x3xf32>, tensor<2x5xi64>, tensor<2xi64> -> tensor<2xf32>
  return
}

// -----

func.func @embedding_bag_padding(%w: tensor<4x3xf32>, %i: tensor<5xi64>, %o: tensor<2xi64>) {
  // expected-error @below {{has size 4, but padding_idx is 4}}
  %0 = named.embedding_bag %w, %i, %o mode "sum" padding_idx 4 : tensor<4x3xf32>, tensor<5xi64>, tensor<2xi64> -> tensor<2xf32>
  return
}

// -----

func.func @embedding_bag_no_last_offset(%w: tensor<4x3xf32>, %i: tensor<5xi64>, %o: tensor<0xi64>) {
  // expected-error @below {{has size 0, but the op needs an element}}
  %0 = named.embedding_bag %w, %i, %o mode "sum" include_last_offset : tensor<4x3xf32>, tensor<5xi64>, tensor<0xi64> -> tensor<2xf32>
  return
}
