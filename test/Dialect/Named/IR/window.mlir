// The syntax of the pooling, padding and convolution ops, and the names that their rules infer.
// RUN: named-opt %s > %t.text
// RUN: FileCheck %s < %t.text
// RUN: named-opt %t.text | diff %t.text -
// RUN: named-opt %s --mlir-print-op-generic | named-opt | diff %t.text -
// RUN: named-opt %s --emit-bytecode | named-opt | diff %t.text -
// RUN: named-opt %s --named-verify | diff %t.text -
// RUN: named-opt %s --named-infer | FileCheck %s --check-prefix=NAMES
// RUN: named-opt %s --named-erase | FileCheck %s --check-prefix=ERASED

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>
!kernel = tensor<2x3x5xf32, #named.dims<K, I, O>>
!c = tensor<3xf32, #named.dims<C>>

// CHECK-LABEL: @pooling(
// NAMES-LABEL: @pooling(
// ERASED-LABEL: @pooling(
func.func @pooling(%x: !x, %n: index) {
  // CHECK-NEXT: named.max_pool %arg0 over [W] window [2] : {{.*}} -> tensor<2x3x2xf32>
  // NAMES: named.max_pool {{.*}} -> tensor<2x3x2xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.max_pool %arg0 over [2] window [2] :
  %0 = named.max_pool %x over [W] window [2] : !x -> tensor<2x3x2xf32>
  // CHECK-NEXT: named.max_pool %arg0 over [W, 1] window [2, 1] stride [3, 1] padding [1, 0] dilation [2, 1] ceil : {{.*}} -> tensor<2x3x2xf32>
  // NAMES: named.max_pool {{.*}} -> tensor<2x3x2xf32, #named.dims<N, C, W>>{{$}}
  %1 = named.max_pool %x over [W, 1] window [2, 1] stride [3, 1] padding [1, 0] dilation [2, 1] ceil : !x -> tensor<2x3x2xf32>
  // CHECK-NEXT: named.avg_pool %arg0 over [W] window [2] stride [3] padding [1] ceil inside divisor -2 : {{.*}} -> tensor<2x3x2xf32>
  // NAMES: named.avg_pool {{.*}} -> tensor<2x3x2xf32, #named.dims<N, C, W>>{{$}}
  %2 = named.avg_pool %x over [W] window [2] stride [3] padding [1] ceil inside divisor -2 : !x -> tensor<2x3x2xf32>
  // CHECK-NEXT: named.adaptive_avg_pool %arg0, %arg1 over [W, 0] to [?, 1] : {{.*}} -> tensor<1x3x?xf32>
  // NAMES: named.adaptive_avg_pool {{.*}} -> tensor<1x3x?xf32, #named.dims<N, C, W>>{{$}}
  %3 = named.adaptive_avg_pool %x, %n over [W, 0] to [?, 1] : !x, index -> tensor<1x3x?xf32>
  return
}

// CHECK-LABEL: @padding(
// NAMES-LABEL: @padding(
// ERASED-LABEL: @padding(
func.func @padding(%x: !x, %v: tensor<f32>, %n: index) {
  // CHECK-NEXT: named.pad %arg0, %arg1, %arg2 over [W] before [-1] after [?] : {{.*}} -> tensor<2x3x?xf32>
  // NAMES: named.pad {{.*}} -> tensor<2x3x?xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.pad %arg0, %arg1, %arg2 over [2] before [-1] after [?] :
  %0 = named.pad %x, %v, %n over [W] before [-1] after [?] : !x, tensor<f32>, index -> tensor<2x3x?xf32>
  return
}

// CHECK-LABEL: @convolution(
// NAMES-LABEL: @convolution(
// ERASED-LABEL: @convolution(
func.func @convolution(%x: !x, %kernel: !kernel, %depthwise: tensor<3x1x2xf32>, %c: !c) {
  // CHECK-NEXT: named.conv %arg0, %arg1 over [W = K] channel [C = I] stride [2] padding [1] dilation [2] : {{.*}} -> tensor<2x5x2xf32>
  // NAMES: named.conv {{.*}} -> tensor<2x5x2xf32, #named.dims<N, O, W>>{{$}}
  // ERASED: named.conv %arg0, %arg1 over [2 = 0] channel [1 = 1] stride [2] padding [1] dilation [2] :
  %0 = named.conv %x, %kernel over [W = K] channel [C = I] stride [2] padding [1] dilation [2] : !x, !kernel -> tensor<2x5x2xf32>
  // CHECK-NEXT: named.conv %arg0, %arg2, %arg3 over [-1] same groups 3 : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.conv {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %1 = named.conv %x, %depthwise, %c over [-1] same groups 3 : !x, tensor<3x1x2xf32>, !c -> tensor<2x3x4xf32>
  return
}

// CHECK-LABEL: @upsampling(
// NAMES-LABEL: @upsampling(
// ERASED-LABEL: @upsampling(
func.func @upsampling(%x: !x, %weight: tensor<3x5x2xf32, #named.dims<C, O, K>>, %n: index) {
  // CHECK-NEXT: named.pad_edges %arg0, %arg2 over [W, C] before [3, ?] after [-1, 0] mode "reflect" : {{.*}} -> tensor<2x?x6xf32>
  // NAMES: named.pad_edges {{.*}} -> tensor<2x?x6xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.pad_edges %arg0, %arg2 over [2, 1]
  %0 = named.pad_edges %x, %n over [W, C] before [3, ?] after [-1, 0] mode "reflect" : !x, index -> tensor<2x?x6xf32>
  // CHECK-NEXT: named.resample %arg0, %arg2 over [W, C] to [6, ?] mode "cubic" align_corners antialias : {{.*}} -> tensor<2x?x6xf32>
  // NAMES: named.resample {{.*}} -> tensor<2x?x6xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.resample %arg0, %arg2 over [2, 1]
  %1 = named.resample %x, %n over [W, C] to [6, ?] mode "cubic" align_corners antialias : !x, index -> tensor<2x?x6xf32>
  // CHECK-NEXT: named.resample %arg0 over [W] to [6] mode "nearest" scales [1.500000e+00] : {{.*}} -> tensor<2x3x6xf32>
  // NAMES: named.resample {{.*}} -> tensor<2x3x6xf32, #named.dims<N, C, W>>{{$}}
  %2 = named.resample %x over [W] to [6] mode "nearest" scales [1.500000e+00] : !x -> tensor<2x3x6xf32>
  // CHECK-NEXT: named.conv_transpose %arg0, %arg1 over [W] channel [C] stride [3] padding [1] output_padding [2] dilation [2] : {{.*}} -> tensor<2x5x12xf32>
  // NAMES: named.conv_transpose {{.*}} -> tensor<2x5x12xf32, #named.dims<N, O, W>>{{$}}
  // ERASED: named.conv_transpose %arg0, %arg1 over [2] channel [1]
  %3 = named.conv_transpose %x, %weight over [W] channel [C] stride [3] padding [1] output_padding [2] dilation [2] : !x, tensor<3x5x2xf32, #named.dims<C, O, K>> -> tensor<2x5x12xf32>
  // CHECK-NEXT: named.conv_transpose %arg0, %arg1 over [W] channel [C] groups 3 : {{.*}} -> tensor<2x15x5xf32>
  // NAMES: named.conv_transpose {{.*}} -> tensor<2x15x5xf32, #named.dims<N, *, W>>{{$}}
  %4 = named.conv_transpose %x, %weight over [W] channel [C] groups 3 : !x, tensor<3x5x2xf32, #named.dims<C, O, K>> -> tensor<2x15x5xf32>
  return
}

// CHECK-LABEL: @sampling_and_folding(
// NAMES-LABEL: @sampling_and_folding(
// ERASED-LABEL: @sampling_and_folding(
func.func @sampling_and_folding(%x: tensor<8x9x2x3xf32, #named.dims<H, W, N, C>>, %grid: tensor<2x4x5x2xf32, #named.dims<*, Y, X, *>>, %blocks: tensor<2x12x4xf32, #named.dims<N, F, L>>, %n: index) {
  // CHECK-NEXT: named.grid_sample %arg0, %arg1 over [H, W] channel [C] mode "cubic" padding "reflect" align_corners : {{.*}}tensor<4x5x2x3xf32>
  // NAMES: named.grid_sample {{.*}}tensor<4x5x2x3xf32, #named.dims<Y, X, N, C>>{{$}}
  // ERASED: named.grid_sample %arg0, %arg1 over [0, 1] channel [3] mode "cubic" padding "reflect" align_corners :
  %0 = named.grid_sample %x, %grid over [H, W] channel [C] mode "cubic" padding "reflect" align_corners : tensor<8x9x2x3xf32, #named.dims<H, W, N, C>>, tensor<2x4x5x2xf32, #named.dims<*, Y, X, *>> -> tensor<4x5x2x3xf32>
  // CHECK-NEXT: named.fold %arg2 to [3, 3] window [2, 2] into [C, H, *] : {{.*}}tensor<2x3x3x3xf32>
  // NAMES: named.fold {{.*}}tensor<2x3x3x3xf32, #named.dims<N, C, H, *>>{{$}}
  // ERASED: named.fold %arg2 to [3, 3] window [2, 2] :
  %1 = named.fold %blocks to [3, 3] window [2, 2] into [C, H, *] : tensor<2x12x4xf32, #named.dims<N, F, L>> -> tensor<2x3x3x3xf32>
  // CHECK-NEXT: named.fold %arg2, %arg3 to [?] window [3] stride [2] padding [1] dilation [2] : {{.*}}tensor<2x4x?xf32>
  // NAMES: named.fold {{.*}}tensor<2x4x?xf32, #named.dims<N, *, *>>{{$}}
  %2 = named.fold %blocks, %n to [?] window [3] stride [2] padding [1] dilation [2] : tensor<2x12x4xf32, #named.dims<N, F, L>>, index -> tensor<2x4x?xf32>
  return
}
