// RUN: named-opt %s --named-decompose=strict > %t
// RUN: FileCheck %s < %t
// RUN: named-opt %t --named-verify=strict -o /dev/null

!x = tensor<?x100xf32, #named.dims<C, W>>
!y = tensor<?x50xf32, #named.dims<C, W>>

// CHECK-LABEL: @pad_edges
// CHECK: named.arange : tensor<50xi64>
// CHECK: named.lookup
func.func @pad_edges(%x: !x) -> !y {
  %y = named.pad_edges %x over [W] before [10] after [-60] mode "reflect" : !x -> !y
  return %y : !y
}

// With `antialias`, a new point still reads only the old ones near it.
// CHECK-LABEL: @resample
// CHECK: named.lookup {{.*}} -> tensor<?x50x7xf32>
// CHECK: named.sum %{{.*}} over [2]
func.func @resample(%x: !x) -> !y {
  %y = named.resample %x over [W] to [50] mode "linear" antialias : !x -> !y
  return %y : !y
}

!weight = tensor<?x4x3xf32, #named.dims<C, O, K>>
!spread = tensor<4x201xf32, #named.dims<O, W>>

// CHECK-LABEL: @conv_transpose
// CHECK: named.pad
// CHECK: named.flip
// CHECK: named.conv %
func.func @conv_transpose(%x: !x, %weight: !weight) -> !spread {
  %y = named.conv_transpose %x, %weight over [W] channel [C] stride [2] : !x, !weight -> !spread
  return %y : !spread
}

// One gather reads all 16 taps.
// CHECK-LABEL: @grid_sample(
// CHECK: named.gather {{.*}} -> tensor<3x480xf32>
// CHECK-NOT: named.gather
// CHECK: named.sum {{.*}} tensor<3x16x30xf32> -> tensor<3x30xf32>
func.func @grid_sample(%x: tensor<3x8x8xf32, #named.dims<C, H, W>>, %grid: tensor<5x6x2xf32, #named.dims<Y, X, *>>) -> tensor<3x5x6xf32, #named.dims<C, Y, X>> {
  %y = named.grid_sample %x, %grid over [H, W] channel [C] mode "cubic" padding "zeros" : tensor<3x8x8xf32, #named.dims<C, H, W>>, tensor<5x6x2xf32, #named.dims<Y, X, *>> -> tensor<3x5x6xf32, #named.dims<C, Y, X>>
  return %y : tensor<3x5x6xf32, #named.dims<C, Y, X>>
}

// One more point takes what lies in the padding.
// CHECK-LABEL: @fold(
// CHECK-NOT: named.require
// CHECK: named.index_add {{.*}} tensor<?x300xf32> -> tensor<?x103xf32>
// CHECK: named.narrow
func.func @fold(%x: !x) -> tensor<?x102xf32, #named.dims<O, T>> {
  %y = named.fold %x to [102] window [3] into [O, T] : !x -> tensor<?x102xf32, #named.dims<O, T>>
  return %y : tensor<?x102xf32, #named.dims<O, T>>
}
