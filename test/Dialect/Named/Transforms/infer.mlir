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
func.func @equal_types_demanded(%x: !nc, %y: !t {named.dims = #named.dims<*, C>}) -> !t {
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
// CHECK: %[[INIT:.*]] = named.zeros : tensor<2x3xf32, #named.dims<N, C>>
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
// CHECK-SAME: %arg1: tensor<2x3xf32, #named.dims<N, C>>
// CHECK-NEXT: shared_outs(%{{.*}} = %arg1) -> (tensor<2x3xf32, #named.dims<N, C>>)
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

!square = tensor<4x4xf32>

// Names flow backward into a weight that every use agrees on.
// CHECK-LABEL: @weights
// CHECK-SAME: %arg2: tensor<4x4xf32, #named.dims<in, out>>, %arg3: tensor<4x4xf32>)
func.func @weights(%x: !square {named.dims = #named.dims<batch, in>}, %y: !square {named.dims = #named.dims<batch, out>},
                   %w: !square, %shared: !square) {
  %0 = named.matmul %x, %w : !square
  %1 = named.add %0, %y : !square
  %2 = named.matmul %x, %shared : !square
  %3 = named.matmul %y, %shared : !square
  return
}

// A name is left out where typing would refuse it: in a `reshape`, or twice.
// CHECK-LABEL: @refused
// CHECK-SAME: %arg1: tensor<4x4xf32>, %arg2: tensor<4x4xf32, #named.dims<D, *>>)
func.func @refused(%x: !square {named.dims = #named.dims<T, D>}, %y: !square, %k: !square) {
  %0 = named.add %x, %y : !square
  %1 = named.reshape %y to [16] : !square -> tensor<16xf32>
  %2 = named.matmul %x, %k : !square
  %3 = named.matmul %2, %x : !square
  return
}

// Names would change which dimensions of this weight are channels.
// CHECK-LABEL: @same_meaning
// CHECK-SAME: %arg1: tensor<4x4x4xf32, #named.dims<*, C, *>>
func.func @same_meaning(%x: tensor<2x4x4xf32, #named.dims<N, C, L>>, %w: tensor<4x4x4xf32>,
                        %like: tensor<4x4x4xf32, #named.dims<K, C, O>>) -> tensor<2x4x1xf32> {
  %0 = named.add %w, %like : tensor<4x4x4xf32>, tensor<4x4x4xf32, #named.dims<K, C, O>> -> tensor<4x4x4xf32>
  %1 = named.conv %x, %w over [L] : tensor<2x4x4xf32, #named.dims<N, C, L>>, tensor<4x4x4xf32> -> tensor<2x4x1xf32>
  return %1 : tensor<2x4x1xf32>
}

// A third of 'gate' is used as 'hidden', so neither name is written on it.
// CHECK-LABEL: @weak
// CHECK: tensor.extract_slice {{.*}} to tensor<4x4xf32, #named.dims<batch, *>>
func.func @weak(%gates: tensor<4x12xf32> {named.dims = #named.dims<batch, gate>},
                %state: !square {named.dims = #named.dims<batch, hidden>}) {
  %0 = tensor.extract_slice %gates[0, 4] [4, 4] [1, 1] : tensor<4x12xf32> to !square
  %1 = arith.mulf %0, %state : !square
  return
}
