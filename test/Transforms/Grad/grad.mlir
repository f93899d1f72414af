// RUN: named-opt %s --named-grad="func=loss as=grad argnums=1,0" --named-verify=strict | FileCheck %s
// RUN: named-opt %s --named-grad="func=loss value" | FileCheck %s --check-prefix=VALUE
// RUN: named-opt %s --named-grad="func=views vjp" | FileCheck %s --check-prefix=VJP
// RUN: named-opt %s --named-grad="func=constants argnums=0,1" | FileCheck %s --check-prefix=ZERO

!x = tensor<?x3xf32, #named.dims<N, K>>
!w = tensor<3x5xf32, #named.dims<K, M>>
!y = tensor<?x5xf32>

func.func private @layer(%x: tensor<?x3xf32>, %w: !w) -> !y {
  %y = named.contract %x, %w over [K] : tensor<?x3xf32>, !w -> !y
  return %y : !y
}

// The names come from an attribute and through a call, and end up in the types.
// CHECK-LABEL: func.func @loss
// CHECK:       call @layer
// CHECK-LABEL: func.func @grad
// CHECK-SAME:  (%[[X:.*]]: tensor<?x3xf32, #named.dims<N, K>>, %[[W:.*]]: tensor<3x5xf32, #named.dims<K, M>>)
// CHECK-SAME:  -> (tensor<3x5xf32, #named.dims<K, M>>, tensor<?x3xf32, #named.dims<N, K>>)
// CHECK-NOT:   call
// CHECK:       %[[Y:.*]] = named.exp
// CHECK:       %[[G:.*]] = named.mul %{{.*}}, %[[Y]]
// CHECK-NEXT:  %[[DX:.*]] = named.einsum %[[G]], %[[W]] by "ab,cb->ac"
// CHECK-NEXT:  %[[DW:.*]] = named.einsum %[[X]], %[[G]] by "ab,ac->bc"
// CHECK-NEXT:  return %[[DW]], %[[DX]]

// VALUE-LABEL: func.func @loss
// VALUE-SAME:  -> (tensor<f32>, tensor<?x5xf32, #named.dims<N, M>>, tensor<?x3xf32, #named.dims<N, K>>)
// VALUE-COUNT-1: named.einsum
// VALUE-NOT:   named.einsum
func.func @loss(%x: tensor<?x3xf32> {named.dims = #named.dims<N, K>}, %w: !w)
    -> (tensor<f32>, !y) {
  %y = func.call @layer(%x, %w) : (tensor<?x3xf32>, !w) -> !y
  %e = named.exp %y : !y -> !y
  %s = named.sum %e : !y -> tensor<f32>
  return %s, %y : tensor<f32>, !y
}

// VJP-LABEL: func.func @views
// VJP-SAME:  (%{{.*}}: tensor<1x6xf32, #named.dims<N, F>>, %[[G:.*]]: tensor<4x3x2xf32, #named.dims<N, W, C>>)
// VJP-SAME:  -> tensor<1x6xf32, #named.dims<N, F>>
// VJP:       named.sum %[[G]] over [N]
// VJP:       named.permute %{{.*}} [N, C, W]
// VJP:       named.flatten %{{.*}} [C, W]
func.func @views(%x: tensor<1x6xf32, #named.dims<N, F>>) -> (tensor<4x3x2xf32>, index) {
  %u = named.unflatten %x F into [C = 2, W = 3]
      : tensor<1x6xf32, #named.dims<N, F>> -> tensor<1x2x3xf32>
  %t = named.transpose %u [C, W] : tensor<1x2x3xf32> -> tensor<1x3x2xf32>
  %e = named.expand %t to [4, -1, -1] : tensor<1x3x2xf32> -> tensor<4x3x2xf32>
  %n = named.size %e N : tensor<4x3x2xf32> -> index
  return %e, %n : tensor<4x3x2xf32>, index
}

// An op without a derivative may compute a constant.
// ZERO-LABEL: func.func @constants
// ZERO:       math.exp
// ZERO:       %[[A:.*]] = named.full 0.0 : tensor<f32>
// ZERO-NEXT:  %[[B:.*]] = named.full 0.0 : tensor<2xf64, #named.dims<C>>
// ZERO-NEXT:  return %[[A]], %[[B]]
func.func @constants(%x: tensor<f32>, %unused: tensor<2xf64, #named.dims<C>>) -> tensor<f32> {
  %d = named.detach %x : tensor<f32> -> tensor<f32>
  %e = math.exp %d : tensor<f32>
  %f = named.floor %x : tensor<f32> -> tensor<f32>
  %s = named.mul %e, %f : tensor<f32>, tensor<f32> -> tensor<f32>
  return %s : tensor<f32>
}
