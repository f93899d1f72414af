// RUN: named-opt %s --named-decompose=strict > %t
// RUN: FileCheck %s --implicit-check-not=named.mean --implicit-check-not=named.square < %t
// RUN: named-opt %t --named-verify=strict -o /dev/null
// RUN: named-opt %t --named-infer | FileCheck %s --check-prefix=NAMES

!nc = tensor<?x?xf32, #named.dims<N, C>>
!cn = tensor<?x?xf32, #named.dims<C, N>>
!plain = tensor<?x?xf32>
!deep = tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x2xf32>

// The types keep their spelling, and the names still flow through them.
// CHECK-LABEL: @unwritten(%arg0: tensor<?x?xf32> {named.dims = #named.dims<N, C>}) -> tensor<?xf32> {
// CHECK: named.sum %{{.*}} over [C]
// NAMES-LABEL: @unwritten
// NAMES: named.exp {{.*}} -> tensor<?xf32, #named.dims<N>>
func.func @unwritten(%x: !plain {named.dims = #named.dims<N, C>}) -> tensor<?xf32> {
  %0 = named.mean %x over [C] : !plain -> tensor<?xf32>
  %1 = named.exp %0 : tensor<?xf32> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// CHECK-LABEL: @in_regions
// CHECK: scf.for
// CHECK: scf.if
// CHECK: named.sum %{{.*}} over [C] keepdim
// CHECK: } else {
// CHECK: named.mul
func.func @in_regions(%x: !nc, %count: index, %test: i1) -> !nc {
  %0 = arith.constant 0 : index
  %1 = arith.constant 1 : index
  %y = scf.for %i = %0 to %count step %1 iter_args(%state = %x) -> !nc {
    %next = scf.if %test -> !nc {
      %mean = named.mean %x over [C] keepdim : !nc -> tensor<?x1xf32>
      %gap = named.sub %state, %mean : !nc, tensor<?x1xf32> -> !nc
      scf.yield %gap : !nc
    } else {
      %square = named.square %state : !nc -> !nc
      scf.yield %square : !nc
    }
    scf.yield %next : !nc
  }
  return %y : !nc
}

// CHECK: func.func private @shared(
// CHECK: named.sum %{{.*}} over [C] : tensor<?x?xf32, #named.dims<N, C>>
// CHECK: func.func private @[[CLONE:shared_.*]](%
// CHECK: named.sum %{{.*}} over [C] : tensor<?x?xf32, #named.dims<C, N>>
func.func private @shared(%x: !plain) -> tensor<?xf32> {
  %y = named.mean %x over [C] : !plain -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK: func.func @two_namings
// CHECK: call @shared(
// CHECK: call @[[CLONE]](
func.func @two_namings(%a: !nc, %b: !cn) {
  %0 = tensor.cast %a : !nc to !plain
  %1 = tensor.cast %b : !cn to !plain
  %2 = call @shared(%0) : (!plain) -> tensor<?xf32>
  %3 = call @shared(%1) : (!plain) -> tensor<?xf32>
  return
}

// The limit on the rank in gradients and batching does not apply.
// CHECK-LABEL: @rank_17
// CHECK: named.mul %arg0, %arg0
func.func @rank_17(%x: !deep) -> !deep {
  %y = named.square %x : !deep -> !deep
  return %y : !deep
}
