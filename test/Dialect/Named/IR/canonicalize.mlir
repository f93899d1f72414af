// RUN: named-opt %s --canonicalize --named-verify | FileCheck %s

!nc = tensor<2x3xf32, #named.dims<N, C>>
!cn = tensor<3x2xf32, #named.dims<C, N>>
!plain = tensor<2x3xf32>

// CHECK-LABEL: @identities
// CHECK-NEXT: return %arg0
func.func @identities(%x: !nc) -> !nc {
  %0 = named.rename %x [N, ...] : !nc -> !nc
  %1 = named.refine_names %0 [N, C] : !nc -> !nc
  %2 = named.align_to %1 [N, C] : !nc -> !nc
  %3 = named.transpose %2 [C, 1] : !nc -> !nc
  %4 = named.squeeze %3 : !nc -> !nc
  %5 = named.slice %4 C from -9 to 3 : !nc -> !nc
  %6 = named.expand %5 to [2, -1] : !nc -> !nc
  %7 = named.cast %6 : !nc -> !nc
  %8 = named.cat %7 over [N] : !nc -> !nc
  return %8 : !nc
}

// CHECK-LABEL: @inverses
// CHECK-NEXT: return %arg0
func.func @inverses(%x: !nc) -> !nc {
  %0 = named.transpose %x [N, C] : !nc -> tensor<3x2xf32>
  %1 = named.align_to %0 [N, C] : tensor<3x2xf32> -> !nc
  %2 = named.flatten %1 [N, C] into F : !nc -> tensor<6xf32>
  %3 = named.unflatten %2 F into [N = 2, C = -1] : tensor<6xf32> -> !nc
  %4 = named.rename %3 [A, *] : !nc -> !plain
  %5 = named.rename %4 [N, C] : !plain -> !nc
  return %5 : !nc
}

// CHECK-LABEL: @reorderings_merge
// CHECK-NEXT: named.permute %arg0 [1, 2, 0]
// CHECK-NEXT: return
func.func @reorderings_merge(%x: tensor<2x3x4xf32>) -> tensor<3x4x2xf32> {
  %0 = named.transpose %x [0, 1] : tensor<2x3x4xf32> -> tensor<3x2x4xf32>
  %1 = named.transpose %0 [1, 2] : tensor<3x2x4xf32> -> tensor<3x4x2xf32>
  return %1 : tensor<3x4x2xf32>
}

// Each of these looks like an identity in its types, but the argument has names
// that the types do not write.
// CHECK-LABEL: @unwritten_names
// CHECK-NEXT: named.rename %arg0 [*, *]
// CHECK-NEXT: named.rename %arg0 [C, N]
// CHECK-NEXT: named.align_to %arg1 [B, ...]
// CHECK-NEXT: named.transpose %arg1 [A, B]
// CHECK-NEXT: named.refine_names %arg0 [N, ...]
func.func @unwritten_names(%x: !plain {named.dims = #named.dims<N, C>},
                           %y: tensor<2x2xf32> {named.dims = #named.dims<A, B>})
    -> (!plain, !plain, tensor<2x2xf32>, tensor<2x2xf32>, !plain) {
  %0 = named.rename %x [*, *] : !plain -> !plain
  %1 = named.rename %x [C, N] : !plain -> !plain
  %2 = named.align_to %y [B, ...] : tensor<2x2xf32> -> tensor<2x2xf32>
  %3 = named.transpose %y [A, B] : tensor<2x2xf32> -> tensor<2x2xf32>
  %4 = named.refine_names %x [N, ...] : !plain -> !plain
  return %0, %1, %2, %3, %4 : !plain, !plain, tensor<2x2xf32>, tensor<2x2xf32>, !plain
}

// The first result type is where the names come from.
// CHECK-LABEL: @names_added_on_the_way
// CHECK: #named.dims<C, N>
func.func @names_added_on_the_way(%x: !plain) -> !plain {
  %0 = named.transpose %x [0, 1] : !plain -> !cn
  %1 = named.transpose %0 [0, 1] : !cn -> !plain
  return %1 : !plain
}

// CHECK-LABEL: @run_time_checks_stay
// CHECK-NEXT: named.expand
// CHECK-NEXT: named.slice
func.func @run_time_checks_stay(%x: tensor<?xf32>) -> tensor<?xf32> {
  %0 = named.expand %x to [3] : tensor<?xf32> -> tensor<?xf32>
  %1 = named.slice %0 0 from 1 : tensor<?xf32> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @static_size
// CHECK-NEXT: %[[C:.*]] = arith.constant 3 : index
// CHECK-NEXT: %[[N:.*]] = named.size %arg0 N
// CHECK-NEXT: return %[[C]], %[[N]]
func.func @static_size(%x: tensor<?x3xf32, #named.dims<N, C>>) -> (index, index) {
  %0 = named.size %x C : tensor<?x3xf32, #named.dims<N, C>> -> index
  %1 = named.size %x N : tensor<?x3xf32, #named.dims<N, C>> -> index
  return %0, %1 : index, index
}

// CHECK-LABEL: @constants_keep_names
// CHECK-NEXT: %[[A:.*]] = named.constant dense<1> : tensor<2xui8, #named.dims<A>>
// CHECK-NEXT: return %[[A]], %[[A]]
func.func @constants_keep_names() -> (tensor<2xui8, #named.dims<A>>, tensor<2xui8, #named.dims<A>>) {
  %0 = named.constant dense<1> : tensor<2xui8, #named.dims<A>>
  %1 = named.constant dense<1> : tensor<2xui8, #named.dims<A>>
  return %0, %1 : tensor<2xui8, #named.dims<A>>, tensor<2xui8, #named.dims<A>>
}
