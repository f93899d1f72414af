// The syntax of the layers and losses, and the names that their rules infer.
// RUN: named-opt %s > %t.text
// RUN: FileCheck %s < %t.text
// RUN: named-opt %t.text | diff %t.text -
// RUN: named-opt %s --mlir-print-op-generic | named-opt | diff %t.text -
// RUN: named-opt %s --emit-bytecode | named-opt | diff %t.text -
// RUN: named-opt %s --named-verify | diff %t.text -
// RUN: named-opt %s --named-infer | FileCheck %s --check-prefix=NAMES
// RUN: named-opt %s --named-erase | FileCheck %s --check-prefix=ERASED

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>
!c = tensor<3xf32, #named.dims<C>>
!partial = tensor<2x3xf32, #named.dims<N, *>>
!keys = tensor<2x5x4xf32, #named.dims<N, S, W>>
!values = tensor<2x5x6xf32, #named.dims<N, S, V>>

// CHECK-LABEL: @normalisation(
// NAMES-LABEL: @normalisation(
// ERASED-LABEL: @normalisation(
func.func @normalisation(%x: !x, %c: !c, %partial: !partial) {
  // CHECK-NEXT: named.layer_norm %arg0 over [C, W] : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3x4xf32, #named.dims<N, C, W>>
  // NAMES: named.layer_norm {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.layer_norm %arg0 over [1, 2] :
  %0 = named.layer_norm %x over [C, W] : !x
  // CHECK-NEXT: named.layer_norm %arg0, %arg1, %arg1 over [1] sizes [3] eps 0.5 : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.layer_norm {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %1 = named.layer_norm %x, %c, %c over [1] sizes [3] eps 0.5 : !x, !c, !c -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.layer_norm %arg2, %arg1 over [-1] : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.layer_norm {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %2 = named.layer_norm %partial, %c over [-1] : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.batch_norm %arg0, %arg1, %arg1 channel [C] : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.batch_norm {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.batch_norm %arg0, %arg1, %arg1 channel [1] :
  %3 = named.batch_norm %x, %c, %c channel [C] : !x, !c, !c -> tensor<2x3x4xf32>
  return
}

// CHECK-LABEL: @attention(
// NAMES-LABEL: @attention(
func.func @attention(%x: !x, %causal: tensor<3x3xi1>, %keys: !keys, %values: !values) {
  // CHECK-NEXT: named.attention %arg0, %arg0, %arg0 : tensor<2x3x4xf32, #named.dims<N, C, W>>, tensor<2x3x4xf32, #named.dims<N, C, W>>, tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3x4xf32, #named.dims<N, C, W>>
  // NAMES: named.attention {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %0 = named.attention %x, %x, %x : !x
  // CHECK-NEXT: named.attention %arg0, %arg0, %arg0, %arg1 scale 2.0 causal : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.attention {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %1 = named.attention %x, %x, %x, %causal scale 2 causal : !x, !x, !x, tensor<3x3xi1> -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.attention %arg0, %arg2, %arg3 : {{.*}} -> tensor<2x3x6xf32>
  // NAMES: named.attention {{.*}} -> tensor<2x3x6xf32, #named.dims<N, C, V>>{{$}}
  %2 = named.attention %x, %keys, %values : !x, !keys, !values -> tensor<2x3x6xf32>
  return
}

// CHECK-LABEL: @losses(
// NAMES-LABEL: @losses(
// ERASED-LABEL: @losses(
func.func @losses(%x: !x, %partial: !partial, %c: !c, %target: tensor<2x4xi64>) {
  // CHECK-NEXT: named.mse_loss %arg0, %arg0 sum : {{.*}} -> tensor<f32>
  // NAMES: named.mse_loss {{.*}} -> tensor<f32>{{$}}
  %0 = named.mse_loss %x, %x sum : !x, !x -> tensor<f32>
  // CHECK-NEXT: named.mse_loss %arg1, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.mse_loss {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %1 = named.mse_loss %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.cross_entropy %arg0, %arg3, %arg2 over [C] ignore -100 smoothing 0.5 mean : {{.*}} -> tensor<f32>
  // NAMES: named.cross_entropy {{.*}} -> tensor<f32>{{$}}
  %2 = named.cross_entropy %x, %target, %c over [C] ignore -100 smoothing 0.5 mean : !x, tensor<2x4xi64>, !c -> tensor<f32>
  // CHECK-NEXT: named.cross_entropy %arg0, %arg3 over [C] : {{.*}} -> tensor<2x4xf32>
  // NAMES: named.cross_entropy {{.*}} -> tensor<2x4xf32, #named.dims<N, W>>{{$}}
  // ERASED: named.cross_entropy %arg0, %arg3 over [1] :
  %3 = named.cross_entropy %x, %target over [C] : !x, tensor<2x4xi64> -> tensor<2x4xf32>
  return
}

// CHECK-LABEL: @groups(
// NAMES-LABEL: @groups(
// ERASED-LABEL: @groups(
func.func @groups(%x: !x, %c: !c) {
  // CHECK-NEXT: named.group_norm %arg0, %arg1, %arg1 channel [C] groups 3 over [W] eps 0.5 : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.group_norm {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.group_norm %arg0, %arg1, %arg1 channel [1] groups 3 over [2]
  %0 = named.group_norm %x, %c, %c channel [C] groups 3 over [W] eps 0.5 : !x, !c, !c -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.group_norm %arg0 channel [-1] groups 2 over [] : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.group_norm {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %1 = named.group_norm %x channel [-1] groups 2 over [] : !x -> tensor<2x3x4xf32>
  return
}

// CHECK-LABEL: @root_mean_square(
// NAMES-LABEL: @root_mean_square(
// ERASED-LABEL: @root_mean_square(
func.func @root_mean_square(%x: tensor<2x3x4xf32, #named.dims<N, C, W>>, %w: tensor<3xf32>) {
  // CHECK-NEXT: named.rms_norm %arg0, %arg1 over [C] sizes [3] eps 0.25 : {{.*}}tensor<2x3x4xf32>
  // NAMES: named.rms_norm {{.*}}tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  // ERASED: named.rms_norm %arg0, %arg1 over [1] sizes [3] eps 0.25 :
  %0 = named.rms_norm %x, %w over [C] sizes [3] eps 0.25 : tensor<2x3x4xf32, #named.dims<N, C, W>>, tensor<3xf32> -> tensor<2x3x4xf32>
  return
}
