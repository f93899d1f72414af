// RUN: named-opt %s --named-shard="dim=N ranks=2 parts" | FileCheck %s

// The examples stay apart through all steps, and only the test needs all ranks.
// CHECK-NOT: all_gather
// CHECK: named.scan over T {{.*}} -> tensor<3xf32, #named.dims<N>>, tensor<5x3xf32, #named.dims<T, N>> {
// CHECK-NOT: all_gather
// CHECK: named.all_reduce
// CHECK: scf.if {{.*}} -> (tensor<3xf32, #named.dims<N>>)
// CHECK-NOT: named.all_
func.func @main(%xs: tensor<6x5xf32, #named.dims<N, T>>, %h: tensor<6xf32, #named.dims<N>>) -> tensor<5x6xf32> {
  %r:2 = named.scan over T carry(%h : tensor<6xf32, #named.dims<N>>)
      inputs(%xs : tensor<6x5xf32, #named.dims<N, T>>) -> tensor<6xf32>, tensor<5x6xf32> {
  ^bb0(%t: index, %c: tensor<6xf32>, %x: tensor<6xf32>):
    %any = named.any %x : tensor<6xf32> -> tensor<i1>
    %test = tensor.extract %any[] : tensor<i1>
    %next = scf.if %test -> tensor<6xf32> {
      %sum = named.add %c, %x : tensor<6xf32>
      scf.yield %sum : tensor<6xf32>
    } else {
      scf.yield %c : tensor<6xf32>
    }
    named.yield %next, %next : tensor<6xf32>, tensor<6xf32>
  }
  return %r#1 : tensor<5x6xf32>
}
