// RUN: named-opt %s --named-decompose=strict > %t
// RUN: FileCheck %s < %t
// RUN: named-opt %t --named-verify=strict -o /dev/null

!x = tensor<?x3xf32, #named.dims<N, C>>
!y = tensor<?x2x3xf32, #named.dims<N, S, C>>

// CHECK-LABEL: @stack
// CHECK-NEXT: %[[A:.*]] = named.{{.*}} %arg0 {{.*}} -> tensor<?x1x3xf32
// CHECK-NEXT: %[[B:.*]] = named.{{.*}} %arg1 {{.*}} -> tensor<?x1x3xf32
// CHECK-NEXT: named.cat %[[A]], %[[B]] {{.*}} -> tensor<?x2x3xf32
// CHECK: named.rename %{{.*}} [N, S, C]
func.func @stack(%a: !x, %b: !x) -> !y {
  %y = named.stack %a, %b at 1 into S : !x, !x -> !y
  return %y : !y
}

!wide = tensor<?x6xf32, #named.dims<N, C>>

// CHECK-LABEL: @repeat(
// CHECK: named.expand {{.*}} -> tensor<?x2x3xf32>
// CHECK-NEXT: named.flatten
func.func @repeat(%x: !x) -> !wide {
  %y = named.repeat %x over [C] by [2] : !x -> !wide
  return %y : !wide
}

// CHECK-LABEL: @repeat_interleave(
// CHECK: named.expand {{.*}} -> tensor<?x3x2xf32>
// CHECK-NEXT: named.flatten
func.func @repeat_interleave(%x: !x) -> !wide {
  %y = named.repeat_interleave %x over [C] by [2] : !x -> !wide
  return %y : !wide
}
