// Names, and sizes that change, through loops, branches and calls.
// RUN: named-run %s | FileCheck %s
// RUN: named-run %s --plain-loops | FileCheck %s

!t = tensor<?x?xi32>
!v = tensor<?xi32>

func.func private @sum_over_c(%x: !t) -> !v {
  %0 = named.sum %x over [C] : !t -> !v
  return %0 : !v
}

func.func @main() -> (!v, !v, !t, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %start = named.constant dense<[[1, 2]]> : tensor<1x2xi32, #named.dims<N, C>>
  %first = tensor.cast %start : tensor<1x2xi32, #named.dims<N, C>> to !t

  // Appends its squares twice: [[1, 2], [1, 4], [1, 4], [1, 16]].
  %grown = scf.for %i = %c0 to %c2 step %c1 iter_args(%x = %first) -> !t {
    %squares = named.square %x : !t -> !t
    %both = named.cat %x, %squares over [N] : !t, !t -> !t
    scf.yield %both : !t
  }

  // CHECK: result #0: tensor<4xi32, #named.dims<N>>
  // CHECK-NEXT: [{{ *}}3{{[, ]+}}5{{[, ]+}}5{{[, ]+}}17]
  // CHECK: result #1: tensor<4xi32, #named.dims<N>>
  // CHECK-NEXT: [{{ *}}3{{[, ]+}}5{{[, ]+}}5{{[, ]+}}17]
  %turned = named.align_to %grown [C, N] : !t -> !t
  %a = call @sum_over_c(%grown) : (!t) -> !v
  %b = call @sum_over_c(%turned) : (!t) -> !v

  // CHECK: result #2: tensor<1x2xi32, #named.dims<N, C>>
  // CHECK-NEXT: [{{ *}}1{{[, ]+}}16]
  %last = scf.while (%x = %grown) : (!t) -> !t {
    %n = named.size %x N : !t -> index
    %more = arith.cmpi sgt, %n, %c1 : index
    scf.condition(%more) %x : !t
  } do {
  ^body(%x: !t):
    %rest = named.slice %x N from 1 : !t -> !t
    scf.yield %rest : !t
  }

  // CHECK: result #3: index
  // CHECK-NEXT: 4
  %rows = named.size %turned N : !t -> index
  return %a, %b, %last, %rows : !v, !v, !t, index
}
