// RUN: named-opt %s -split-input-file -verify-diagnostics

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'C' comes from argument #0}}
func.func @max_pool_window_too_long(%x: !x) {
  // expected-error @below {{has size 3, but the window needs 4}}
  %0 = named.max_pool %x over [C] window [4] : !x -> tensor<2xf32>
  return
}

// -----

!empty = tensor<0xf32, #named.dims<E>>

// expected-note @below {{'E' comes from argument #0}}
func.func @max_pool_of_nothing(%empty: !empty) {
  // expected-error @below {{window needs 1 or}}
  %0 = named.max_pool %empty over [E] window [2] padding [1] : !empty -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @max_pool_window_count(%x: !x) {
  // expected-error @below {{one 'window' for each dimension}}
  %0 = named.max_pool %x over [C, W] window [2] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @max_pool_zero_stride(%x: !x) {
  // expected-error @below {{a 'stride' from 1 to}}
  %0 = named.max_pool %x over [W] window [2] stride [0] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @max_pool_window_overflows(%x: !x) {
  // expected-error @below {{from 1 to 2147483647}}
  %0 = named.max_pool %x over [W] window [2147483648] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @max_pool_padding_too_large(%x: !x) {
  // expected-error @below {{at most half the window}}
  %0 = named.max_pool %x over [W] window [3] padding [2] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @max_pool_dim_twice(%x: !x) {
  // expected-error @below {{twice}}
  %0 = named.max_pool %x over [W, 2] window [1, 1] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @max_pool_no_dims(%x: !x) {
  // expected-error @below {{at least one dimension}}
  %0 = named.max_pool %x over [] window [] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @avg_pool_zero_divisor(%x: !x) {
  // expected-error @below {{'divisor' other than 0}}
  %0 = named.avg_pool %x over [0] window [1] divisor 0 : !x -> !x
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @avg_pool_padding_too_large(%x: !x) {
  // expected-error @below {{at most half the window}}
  %0 = named.avg_pool %x over [W] window [2] padding [2] : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @adaptive_avg_pool_negative_size(%x: !x) {
  // expected-error @below {{needs a 'size' from 0}}
  %0 = named.adaptive_avg_pool %x over [W] to [-1] : !x -> tensor<2xf32>
  return
}

// -----

!empty = tensor<0xf32, #named.dims<E>>

// expected-note @below {{'E' comes from argument #0}}
func.func @adaptive_avg_pool_of_nothing(%empty: !empty) {
  // expected-error @below {{the op needs an element}}
  %0 = named.adaptive_avg_pool %empty over [E] to [1] : !empty -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'W' comes from argument #0}}
func.func @pad_cuts_too_much(%x: !x, %scalar: tensor<f32>) {
  // expected-error @below {{the op cuts 5}}
  %0 = named.pad %x, %scalar over [W] before [-3] after [-2] : !x, tensor<f32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [*, *]}}
func.func @pad_value_rank(%x: !x, %plain: tensor<2x3xf32>) {
  // expected-error @below {{the value must have rank 0}}
  %0 = named.pad %x, %plain over [W] before [1] after [1] : !x, tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @pad_amount_count(%x: !x, %scalar: tensor<f32>) {
  // expected-error @below {{needs one 'after'}}
  %0 = named.pad %x, %scalar over [W] before [1] after [] : !x, tensor<f32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [*, *]}}
func.func @conv_weight_rank(%x: !x, %plain: tensor<2x3xf32>) {
  // expected-error @below {{the weight needs rank 3}}
  %0 = named.conv %x, %plain over [2] : !x, tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

!empty = tensor<0xf32, #named.dims<E>>
!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [E]}}
func.func @conv_input_rank(%empty: !empty, %x: !x) {
  // expected-error @below {{the input needs rank 2 or more}}
  %0 = named.conv %empty, %x over [0] : !empty, !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{defined here with dimensions [*, *]}}
func.func @conv_bias_rank(%x: !x, %plain: tensor<2x3xf32>) {
  // expected-error @below {{the bias needs rank 1}}
  %0 = named.conv %x, %x, %plain over [2] : !x, !x, tensor<2x3xf32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @conv_channel_is_spatial(%x: !x) {
  // expected-error @below {{twice}}
  %0 = named.conv %x, %x over [2] channel [2] : !x, !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @conv_two_channels(%x: !x) {
  // expected-error @below {{only one dimension in 'channel'}}
  %0 = named.conv %x, %x over [2] channel [0, 1] : !x, !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'W' comes from argument #0}}
func.func @conv_window_too_long(%x: !x) {
  // expected-error @below {{the window needs 7 or more}}
  %0 = named.conv %x, %x over [2] dilation [2] : !x, !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @conv_same_with_stride(%x: !x) {
  // expected-error @below {{'same' only with a stride of 1}}
  %0 = named.conv %x, %x over [2] stride [2] same : !x, !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @conv_no_groups(%x: !x) {
  // expected-error @below {{'groups', but has 0}}
  %0 = named.conv %x, %x over [2] groups 0 : !x, !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'C' comes from argument #0}}
func.func @conv_indivisible_groups(%x: !x) {
  // expected-error @below {{must divide into 2 groups}}
  %0 = named.conv %x, %x over [2] groups 2 : !x, !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @conv_ambiguous_weight(%x: !x) {
  // expected-error @below {{cannot tell which dimension}}
  %0 = named.conv %x, %x over [W = N] channel [0] : !x, !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @pad_edges_mode(%x: !x) {
  // expected-error @below {{needs the 'mode'}}
  %0 = named.pad_edges %x over [W] before [1] after [1] mode "edge" : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'W' comes from argument #0}}
func.func @pad_edges_reflects_too_far(%x: !x) {
  // expected-error @below {{the padding needs 5 or more}}
  %0 = named.pad_edges %x over [W] before [4] after [0] mode "reflect" : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'W' comes from argument #0}}
func.func @pad_edges_wraps_after_a_cut(%x: !x) {
  // expected-error @below {{the padding needs 5 or more}}
  %0 = named.pad_edges %x over [W] before [4] after [-1] mode "circular" : !x -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @conv_transpose_output_padding(%x: !x, %a: tensor<3x5x2xf32>) {
  // expected-error @below {{below the stride or the dilation}}
  %0 = named.conv_transpose %x, %a over [W] channel [C] output_padding [1] : !x, tensor<3x5x2xf32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'W' comes from argument #0}}
func.func @conv_transpose_padding(%x: !x, %a: tensor<3x5x2xf32>) {
  // expected-error @below {{leaves no point}}
  %0 = named.conv_transpose %x, %a over [W] channel [C] padding [3] : !x, tensor<3x5x2xf32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

// expected-note @below {{'C' comes from argument #0}}
func.func @conv_transpose_groups(%x: !x, %a: tensor<3x5x2xf32>) {
  // expected-error @below {{must divide into 2 groups}}
  %0 = named.conv_transpose %x, %a over [W] channel [C] groups 2 : !x, tensor<3x5x2xf32> -> tensor<2xf32>
  return
}

// -----

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>

func.func @conv_transpose_taps_elsewhere(%x: !x, %a: tensor<3x5x2xf32, #named.dims<C, W, O>>) {
  // expected-error @below {{has 'W' elsewhere}}
  %0 = named.conv_transpose %x, %a over [W] channel [C] : !x, tensor<3x5x2xf32, #named.dims<C, W, O>> -> tensor<2xf32>
  return
}

// -----

func.func @resample_mode(%x: tensor<4xf32>) {
  // expected-error @below {{needs the 'mode'}}
  %0 = named.resample %x over [0] to [2] mode "area" : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @resample_nearest_corners(%x: tensor<4xf32>) {
  // expected-error @below {{only with the 'mode'}}
  %0 = named.resample %x over [0] to [2] mode "nearest" align_corners : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @resample_scale(%x: tensor<4xf32>) {
  // expected-error @below {{one of 'scales' over 0}}
  %0 = named.resample %x over [0] to [2] mode "linear" scales [0.0] : tensor<4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @grid_sample_one_dim(%x: tensor<2x3x4x4xf32>, %g: tensor<2x5x5x2xf32>) {
  // expected-error @below {{samples two or three dimensions}}
  %0 = named.grid_sample %x, %g over [2] channel [1] mode "linear" padding "zeros" : tensor<2x3x4x4xf32>, tensor<2x5x5x2xf32> -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{defined here}}
func.func @grid_sample_grid_rank(%x: tensor<2x3x4x4xf32>, %g: tensor<5x5x2xf32>) {
  // expected-error @below {{the grid needs rank 4: 1 for the batch, 2 for its points and 1 for their coordinates}}
  %0 = named.grid_sample %x, %g over [2, 3] channel [1] mode "linear" padding "zeros" : tensor<2x3x4x4xf32>, tensor<5x5x2xf32> -> tensor<2xf32>
  return
}

// -----

func.func @grid_sample_coordinates(%x: tensor<2x3x4x4xf32>, %g: tensor<2x5x5x3xf32>) {
  // expected-error @below {{has size 3, but a point has 2 coordinates}}
  %0 = named.grid_sample %x, %g over [2, 3] channel [1] mode "linear" padding "zeros" : tensor<2x3x4x4xf32>, tensor<2x5x5x3xf32> -> tensor<2xf32>
  return
}

// -----

func.func @grid_sample_empty(%x: tensor<2x3x0x4xf32>, %g: tensor<2x5x5x2xf32>) {
  // expected-error @below {{has size 0, but the op needs an element}}
  %0 = named.grid_sample %x, %g over [2, 3] channel [1] mode "linear" padding "zeros" : tensor<2x3x0x4xf32>, tensor<2x5x5x2xf32> -> tensor<2xf32>
  return
}

// -----

func.func @grid_sample_unknown_padding(%x: tensor<2x3x4x4xf32>, %g: tensor<2x5x5x2xf32>) {
  // expected-error @below {{needs the 'padding' "zeros", "border" or "reflect", but has "wrap"}}
  %0 = named.grid_sample %x, %g over [2, 3] channel [1] mode "linear" padding "wrap" : tensor<2x3x4x4xf32>, tensor<2x5x5x2xf32> -> tensor<2x3x5x5xf32>
  return
}

// -----

func.func @fold_windows(%x: tensor<8x4xf32>) {
  // expected-error @below {{has size 4, but the sizes hold 6 windows}}
  %0 = named.fold %x to [3, 4] window [2, 2] : tensor<8x4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @fold_taps(%x: tensor<8x4xf32>) {
  // expected-error @below {{has size 8, but it must be a multiple of the 3 taps}}
  %0 = named.fold %x to [6] window [3] : tensor<8x4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @fold_window_too_long(%x: tensor<8x4xf32>) {
  // expected-error @below {{has the size 3, but the window needs 4 or more}}
  %0 = named.fold %x to [3] window [4] : tensor<8x4xf32> -> tensor<2xf32>
  return
}

// -----

func.func @fold_names(%x: tensor<8x4xf32>) {
  // expected-error @below {{needs a name for the channels and for each size, which is 2, but has 1}}
  %0 = named.fold %x to [5] window [2] into [W] : tensor<8x4xf32> -> tensor<2xf32>
  return
}

// -----

// expected-note @below {{defined here}}
func.func @fold_rank(%x: tensor<8xf32>) {
  // expected-error @below {{a list of windows needs rank 2 or more}}
  %0 = named.fold %x to [5] window [2] : tensor<8xf32> -> tensor<2xf32>
  return
}
