// RUN: named-opt %s --named-erase > %t
// RUN: FileCheck %s --implicit-check-not=named.dims --implicit-check-not=func.func < %t
// RUN: named-opt %t --named-erase | diff %t -

!x = tensor<2x3x4xf32, #named.dims<N, C, W>>
!t = tensor<2x2xf32>

// CHECK-LABEL: func.func @positions
func.func @positions(%x: !x, %k: tensor<4x5x2xf32> {named.dims = #named.dims<W, K, N>}) {
  %0 = named.rename %x [B, ...] : !x -> tensor<2x3x4xf32>
  %1 = named.refine_names %0 [B, C, W] : tensor<2x3x4xf32> -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.sum %arg0 over [2, 0] keepdim {note} :
  %2 = named.sum %1 over [-1, B] keepdim {note} : tensor<2x3x4xf32> -> tensor<1x3x1xf32>
  // CHECK-NEXT: named.permute %arg0 [1, *, 2, 0] :
  %3 = named.align_to %x [C, H, ..., N] : !x -> tensor<3x1x4x2xf32>
  // CHECK-NEXT: named.permute %arg0 [1, *, 2, 0] :
  %4 = named.align_as %x, %3 : !x, tensor<3x1x4x2xf32> -> tensor<3x1x4x2xf32>
  // CHECK-NEXT: named.flatten %arg0 [1, 2] into * :
  %5 = named.flatten %x [C, W] into F : !x -> tensor<2x12xf32>
  // CHECK-NEXT: named.unflatten %{{.*}} 1 into [* = 3, * = -1] :
  %6 = named.unflatten %5 F into [C = 3, W = -1] : tensor<2x12xf32> -> !x
  // CHECK-NEXT: named.diagonal %arg0 [2, 0] :
  %7 = named.diagonal %x [W, N] into D : !x -> tensor<3x2xf32>
  // CHECK-NEXT: named.tensordot %arg0, %arg1 over [2 = 0] batch [0 = 2] :
  %8 = named.contract %x, %k over [W] : !x, tensor<4x5x2xf32> -> tensor<2x3x5xf32>
  %zeros = named.zeros : tensor<2x3x4xf32>
  // CHECK: named.cat %{{.*}}, %arg0 over [1] :
  %9 = named.cat %zeros, %x over [C] : tensor<2x3x4xf32>, !x -> tensor<2x6x4xf32>
  // CHECK-NEXT: tensor.cast %arg0 : tensor<2x3x4xf32> to tensor<?x3x4xf32>
  %10 = named.rename %x [A, ...] : !x -> tensor<?x3x4xf32>
  // CHECK-NEXT: return
  %11 = tensor.cast %x : !x to tensor<2x3x4xf32>
  return
}

// CHECK-LABEL: func.func @indices
func.func @indices(%x: !x, %i: tensor<4x2xi64> {named.dims = #named.dims<W, N>}) {
  // CHECK-NEXT: named.gather %arg0, %arg1 over [1] batch [2, 0] :
  %0 = named.gather %x, %i over [C] : !x, tensor<4x2xi64> -> tensor<2x4xf32>
  // CHECK-NEXT: named.one_hot %arg1 classes 3 :
  %1 = named.one_hot %i classes 3 into K : tensor<4x2xi64> -> tensor<4x2x3xi64>
  return
}

// CHECK-LABEL: func.func @constants(%arg0: tensor<2xf32, "other">)
func.func @constants(%x: tensor<2xf32, "other"> {named.dims = #named.dims<N>}) {
  // CHECK-NEXT: arith.constant dense<[1, 2]> : tensor<2xi32>
  %0 = arith.constant dense<[1, 2]> : tensor<2xi32, #named.dims<N>>
  // CHECK-NEXT: named.constant dense<[true, false]> : tensor<2xi1>
  %1 = named.constant dense<[true, false]> : tensor<2xi1, #named.dims<N>>
  // CHECK-NEXT: arith.constant sparse<1, 5> : tensor<2xi32>
  %2 = arith.constant sparse<[[1]], [5]> : tensor<2xi32, #named.dims<N>>
  // CHECK-NEXT: named.constant dense_resource<blob> : tensor<2xi32>
  %3 = named.constant dense_resource<blob> : tensor<2xi32, #named.dims<N>>
  return
}

// Three namings give two positions for C, here and in the function that only
// passes them on. The one that needs no position is not cloned.
// CHECK-LABEL: func.func private @over_c(
// CHECK: over [1]
// CHECK-LABEL: func.func private @over_c_1(
// CHECK: over [0]
func.func private @over_c(%x: !t) -> !t {
  %0 = named.softmax %x over [C] : !t -> !t
  return %0 : !t
}

// CHECK-LABEL: func.func private @pointwise(
func.func private @pointwise(%x: !t) -> !t {
  %0 = named.exp %x : !t -> !t
  return %0 : !t
}

// CHECK-LABEL: func.func private @outer(
// CHECK: call @over_c(
// CHECK-LABEL: func.func private @outer_1(
// CHECK: call @pointwise(
// CHECK: call @over_c_1(
func.func private @outer(%x: !t) -> !t {
  %0 = call @pointwise(%x) : (!t) -> !t
  %1 = call @over_c(%0) : (!t) -> !t
  return %1 : !t
}

// CHECK-LABEL: func.func @caller
// CHECK-NEXT: call @outer(%arg0)
// CHECK-NEXT: call @outer_1(%arg1)
// CHECK-NEXT: call @outer(%arg2)
func.func @caller(%a: !t {named.dims = #named.dims<N, C>}, %b: !t {named.dims = #named.dims<C, N>},
                  %c: !t {named.dims = #named.dims<B, C>}) {
  %0 = call @outer(%a) : (!t) -> !t
  %1 = call @outer(%b) : (!t) -> !t
  %2 = call @outer(%c) : (!t) -> !t
  return
}

{-# dialect_resources: { builtin: { blob: "0x040000000100000002000000" } } #-}
