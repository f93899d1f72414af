// RUN: named-opt %s --named-decompose=strict > %t
// RUN: FileCheck %s < %t
// RUN: named-opt %t --named-verify=strict -o /dev/null

!x = tensor<?x3xf32, #named.dims<N, C>>
!c = tensor<3xf32, #named.dims<C>>

// CHECK-LABEL: @layer_norm
// CHECK: %[[SUM:.*]] = named.sum %arg0 over [C] keepdim
// CHECK-NEXT: %[[MEAN:.*]] = named.div %[[SUM]]
// CHECK: named.sum %{{.*}} over [C] keepdim
// CHECK: named.full 0.25
// CHECK: %[[DEVIATION:.*]] = named.sqrt
// CHECK: %[[SCALE:.*]] = named.div %{{.*}}, %[[DEVIATION]]
// CHECK-NEXT: %[[GAP:.*]] = named.sub %arg0, %[[MEAN]]
// CHECK-NEXT: %[[NORMAL:.*]] = named.mul %[[GAP]], %[[SCALE]]
// CHECK-NEXT: %[[WEIGHT:.*]] = named.permute %arg1
// CHECK-NEXT: %[[SCALED:.*]] = named.mul %[[NORMAL]], %[[WEIGHT]]
// CHECK-NEXT: %[[BIAS:.*]] = named.permute %arg2
// CHECK-NEXT: named.add %[[SCALED]], %[[BIAS]]
func.func @layer_norm(%x: !x, %weight: !c, %bias: !c) -> !x {
  %y = named.layer_norm %x, %weight, %bias over [C] eps 0.25 : !x, !c, !c -> !x
  return %y : !x
}

// The deviation is inverted once for each channel.
// CHECK-LABEL: @batch_norm
// CHECK: named.add %arg2
// CHECK-NEXT: named.rsqrt {{.*}} -> tensor<3xf32, #named.dims<C>>
// CHECK: %[[MEAN:.*]] = named.permute %arg1
// CHECK-NEXT: %[[GAP:.*]] = named.sub %arg0, %[[MEAN]]
// CHECK-NEXT: named.mul %[[GAP]]
func.func @batch_norm(%x: !x, %mean: !c, %variance: !c) -> !x {
  %y = named.batch_norm %x, %mean, %variance channel [C] : !x, !c, !c -> !x
  return %y : !x
}

// Statistics of size 1 do not broadcast, so the channel's size is checked.
// CHECK-LABEL: @batch_norm_of_one_channel
// CHECK: named.expand %arg0 to [-1, 1]
func.func @batch_norm_of_one_channel(%x: tensor<?x?xf32>, %s: tensor<1xf32>) -> tensor<?x?xf32> {
  %y = named.batch_norm %x, %s, %s channel [1] : tensor<?x?xf32>, tensor<1xf32>, tensor<1xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: @mse_loss
// CHECK: %[[GAP:.*]] = named.sub %arg0, %arg1
// CHECK-NEXT: %[[SQUARES:.*]] = named.mul %[[GAP]], %[[GAP]]
// CHECK-NEXT: %[[SUM:.*]] = named.sum %[[SQUARES]] :
// CHECK: named.div %[[SUM]]
func.func @mse_loss(%x: !x, %target: !c) -> tensor<f32> {
  %y = named.mse_loss %x, %target mean : !x, !c -> tensor<f32>
  return %y : tensor<f32>
}

!image = tensor<?x6x5xf16, #named.dims<N, C, W>>

// CHECK-LABEL: @group_norm
// CHECK: named.unflatten {{.*}} -> tensor<?x3x2x5xf32>
// CHECK-COUNT-2: named.sum %{{.*}} over [2, 3] keepdim
// CHECK: named.flatten
func.func @group_norm(%x: !image) -> !image {
  %y = named.group_norm %x channel [C] groups 3 over [W] : !image
  return %y : !image
}

// The default `eps` is f32's.
// CHECK-LABEL: @rms_norm(
// CHECK: %[[SQUARES:.*]] = named.mul %arg0, %arg0
// CHECK: named.sum %[[SQUARES]] over [C] keepdim
// CHECK: named.full 1.19209
// CHECK: %[[SCALE:.*]] = named.rsqrt
// CHECK-NEXT: named.mul %arg0, %[[SCALE]]
func.func @rms_norm(%x: !x, %weight: !c) -> !x {
  %y = named.rms_norm %x, %weight over [C] : !x, !c -> !x
  return %y : !x
}
