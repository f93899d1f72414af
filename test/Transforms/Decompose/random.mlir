// RUN: named-opt %s --named-decompose=strict > %t
// RUN: FileCheck %s < %t
// RUN: named-opt %t --named-verify=strict -o /dev/null

!p = tensor<?x9xf32, #named.dims<N, V>>
!samples = tensor<?x3xi64, #named.dims<N, S>>

// CHECK-LABEL: @randperm(
// CHECK: %[[KEYS:.*]] = named.randint {{.*}} seed 7 unbounded
// CHECK-NEXT: named.sort %[[KEYS]]
// CHECK-NOT: named.require
func.func @randperm(%n: index) -> tensor<?xi64, #named.dims<N>> {
  %y = named.randperm %n seed 7 : index -> tensor<?xi64, #named.dims<N>>
  return %y : tensor<?xi64, #named.dims<N>>
}

// CHECK-LABEL: @multinomial(
// CHECK-COUNT-2: named.require
// CHECK: named.exponential {{.*}} seed 7
// CHECK: named.topk %{{.*}} k 3 over [1]
func.func @multinomial(%p: !p) -> !samples {
  %y = named.multinomial %p over [V] samples 3 seed 7 into S : !p -> !samples
  return %y : !samples
}

// No tensor has both the classes and the samples.
// CHECK-LABEL: @with_replacement(
// CHECK: %[[ENDS:.*]] = named.cumsum {{.*}} -> tensor<?x9xi64>
// CHECK: %[[DRAWS:.*]] = named.randint {{.*}} -> tensor<?x3xi64>
// CHECK-NEXT: named.searchsorted %[[ENDS]], %[[DRAWS]]
func.func @with_replacement(%p: !p) -> !samples {
  %y = named.multinomial %p over [V] samples 3 replacement seed 7 into S : !p -> !samples
  return %y : !samples
}

// One sample needs no sort.
// CHECK-LABEL: @one_sample(
// CHECK-NOT: named.topk
// CHECK: named.searchsorted
func.func @one_sample(%p: !p) -> tensor<?x1xi64, #named.dims<N, *>> {
  %y = named.multinomial %p over [V] samples 1 seed 7 : !p -> tensor<?x1xi64, #named.dims<N, *>>
  return %y : tensor<?x1xi64, #named.dims<N, *>>
}
