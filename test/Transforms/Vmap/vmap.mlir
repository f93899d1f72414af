// RUN: named-opt %s --named-vmap="func=score dim=B argnums=0 at=-1 size=7" --named-verify=strict | FileCheck %s
// RUN: named-opt %s --named-vmap="func=own_name dim=B" | FileCheck %s --check-prefix=OWN
// RUN: named-opt %s --named-vmap="func=noise dim=B" | FileCheck %s --check-prefix=NOISE

!x = tensor<2x3xf32, #named.dims<T, K>>
!w = tensor<3x5xf32, #named.dims<K, M>>

// CHECK-LABEL: func.func @score
// CHECK-SAME:  (%[[X:.*]]: tensor<2x3x7xf32, #named.dims<T, K, B>>, %[[W:.*]]: tensor<3x5xf32, #named.dims<K, M>>)
// CHECK-NEXT:  %[[FRONT:.*]] = named.permute %[[X]] [B, T, K]
// CHECK-NEXT:  %[[SHARED:.*]] = named.exp %[[W]]
// CHECK-NEXT:  %[[Y:.*]] = named.einsum %[[FRONT]], %[[SHARED]] by "abc,cd->abd"
// CHECK-NEXT:  %[[P:.*]] = named.softmax %[[Y]] over [T]
// CHECK-NEXT:  %[[S:.*]] = named.sum %[[P]] over [T, M] : {{.*}} -> tensor<7xf32, #named.dims<B>>
// CHECK:       return %[[S]], %{{.*}} : tensor<7xf32, #named.dims<B>>, tensor<7x3x5xf32, #named.dims<B, K, M>>
func.func @score(%x: !x, %w: !w) -> (tensor<f32>, !w) {
  %e = named.exp %w : !w -> !w
  %y = named.matmul %x, %e : !x, !w -> tensor<2x5xf32>
  %p = named.softmax %y over [0] : tensor<2x5xf32> -> tensor<2x5xf32>
  %s = named.sum %p : tensor<2x5xf32> -> tensor<f32>
  return %s, %e : tensor<f32>, !w
}

// OWN-LABEL: func.func @own_name
// OWN:       named.sum %{{.*}} over [B] : tensor<?x?xf32, #named.dims<*, B>> -> tensor<?xf32>
// OWN:       return %{{.*}}, %{{.*}} : tensor<?xf32, #named.dims<B>>, index
func.func @own_name(%x: tensor<?xf32, #named.dims<K>>) -> (tensor<f32>, index) {
  %r = named.rename %x [B] : tensor<?xf32, #named.dims<K>> -> tensor<?xf32>
  %n = named.size %r B : tensor<?xf32> -> index
  %s = named.sum %r over [B] : tensor<?xf32> -> tensor<f32>
  return %s, %n : tensor<f32>, index
}

// NOISE-LABEL: func.func @noise
// NOISE:       named.rand %{{.*}} seed 1 : index -> tensor<?x3xf32
func.func @noise(%x: tensor<f32>) -> tensor<3xf32> {
  %r = named.rand seed 1 : tensor<3xf32>
  return %r : tensor<3xf32>
}
