// RUN: named-opt %s --named-infer > %t.inferred
// RUN: FileCheck %s < %t.inferred
// RUN: named-opt %t.inferred --named-infer | diff %t.inferred -
// RUN: named-opt %s --named-erase > %t.erased
// RUN: named-opt %t.inferred --named-erase | diff %t.erased -

!t = tensor<2x3xf32>
!nc = tensor<2x3xf32, #named.dims<N, C>>

// CHECK-LABEL: @straight_line
// CHECK-SAME: -> tensor<3xf32, #named.dims<C>>
// CHECK-NEXT: named.exp {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>
// CHECK-NEXT: named.sum {{.*}} -> tensor<3xf32, #named.dims<C>>
// CHECK-NEXT: return
func.func @straight_line(%x: !nc) -> tensor<3xf32> {
  %0 = named.exp %x : !nc -> !t
  %1 = named.sum %0 over [N] : !t -> tensor<3xf32>
  return %1 : tensor<3xf32>
}

// CHECK-LABEL: @equal_types_demanded
// CHECK-NEXT: %[[C:.*]] = tensor.cast %arg1 : {{.*}} to tensor<2x3xf32, #named.dims<N, C>>
// CHECK-NEXT: %[[E:.*]] = named.exp
// CHECK-NEXT: arith.addf %[[E]], %[[C]] : tensor<2x3xf32, #named.dims<N, C>>
func.func @equal_types_demanded(%x: !nc, %y: !t) -> !t {
  %0 = named.exp %x : !nc -> !t
  %1 = arith.addf %0, %y : !t
  return %1 : !t
}

// CHECK-LABEL: @types_that_stay
// CHECK-SAME: %arg0: tensor<2x3xf32> {named.dims = #named.dims<N, C>}
// CHECK-SAME: -> (tensor<2x3xf32> {named.dims = #named.dims<N, *>}, tensor<2x3xf32, "other">)
// CHECK-NEXT: %[[E:.*]] = named.exp %arg0 : tensor<2x3xf32> -> tensor<2x3xf32, #named.dims<N, C>>
// CHECK-NEXT: tensor.cast %[[E]]
// CHECK-NEXT: named.neg {{.*}} -> tensor<2x3xf32, "other">
func.func @types_that_stay(%x: !t {named.dims = #named.dims<N, C>})
    -> (!t {named.dims = #named.dims<N, *>}, tensor<2x3xf32, "other">) {
  %0 = named.exp %x : !t -> !t
  %1 = named.neg %0 : !t -> tensor<2x3xf32, "other">
  return %0, %1 : !t, tensor<2x3xf32, "other">
}

// CHECK-LABEL: @control_flow
// CHECK: %[[INIT:.*]] = tensor.cast %{{.*}} : tensor<2x3xf32> to tensor<2x3xf32, #named.dims<N, C>>
// CHECK: scf.for {{.*}} iter_args(%{{.*}} = %[[INIT]]) -> (tensor<2x3xf32, #named.dims<N, C>>)
// CHECK: scf.if {{.*}} -> (tensor<2x3xf32, #named.dims<N, C>>)
// CHECK: scf.while {{.*}} : (tensor<2x3xf32, #named.dims<N, C>>) -> tensor<2x3xf32, #named.dims<N, C>>
func.func @control_flow(%x: !nc, %c: i1) -> !t {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zeros = named.zeros : !t
  %0 = scf.for %i = %c0 to %c1 step %c1 iter_args(%sum = %zeros) -> !t {
    %next = named.add %sum, %x : !t, !nc -> !t
    scf.yield %next : !t
  }
  %1 = scf.if %c -> !t {
    scf.yield %0 : !t
  } else {
    scf.yield %zeros : !t
  }
  %2 = scf.while (%a = %zeros) : (!t) -> !t {
    scf.condition(%c) %a : !t
  } do {
  ^body(%b: !t):
    scf.yield %1 : !t
  }
  return %2 : !t
}

// CHECK-LABEL: @one_naming
// CHECK-SAME: (%arg0: tensor<2x3xf32, #named.dims<N, C>>) -> tensor<2x3xf32, #named.dims<N, C>>
func.func private @one_naming(%x: !t) -> !t {
  %0 = named.softmax %x over [C] : !t -> !t
  return %0 : !t
}

// CHECK-LABEL: @two_namings(%arg0: tensor<2x3xf32>) -> tensor<2x3xf32>
// CHECK-NEXT: named.exp %arg0 : tensor<2x3xf32> -> tensor<2x3xf32>
func.func private @two_namings(%x: !t) -> !t {
  %0 = named.exp %x : !t -> !t
  return %0 : !t
}

// CHECK-LABEL: @caller
// CHECK-SAME: -> (tensor<2x3xf32, #named.dims<N, C>>, tensor<2x3xf32, #named.dims<A, B>>)
func.func @caller(%x: !nc) -> (!t, !t) {
  %0 = tensor.cast %x : !nc to !t
  %1 = call @one_naming(%0) : (!t) -> !t
  %2 = call @two_namings(%1) : (!t) -> !t
  %3 = named.rename %2 [A, B] : !t -> !t
  %4 = call @two_namings(%3) : (!t) -> !t
  return %2, %4 : !t, !t
}

// CHECK-LABEL: @forall
// CHECK-NEXT: %[[OUT:.*]] = tensor.cast %arg1 : {{.*}} to tensor<2x3xf32, #named.dims<N, C>>
// CHECK-NEXT: shared_outs(%{{.*}} = %[[OUT]]) -> (tensor<2x3xf32, #named.dims<N, C>>)
// CHECK-NEXT: named.exp
// CHECK-NEXT: scf.forall.in_parallel
// CHECK-NEXT: parallel_insert_slice {{.*}} #named.dims<N, C>> into {{.*}} #named.dims<N, C>>
func.func @forall(%x: !nc, %out: !t) -> !t {
  %0 = scf.forall (%i) in (1) shared_outs(%shared = %out) -> !t {
    %e = named.exp %x : !nc -> !t
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %e into %shared[0, 0] [2, 3] [1, 1] : !t into !t
    }
  }
  return %0 : !t
}
