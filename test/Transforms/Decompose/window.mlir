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
