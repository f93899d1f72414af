// RUN: named-opt %s --convert-named-to-linalg | FileCheck %s

// CHECK-LABEL: func.func @reversed
// CHECK-SAME: (%[[XS:.*]]: tensor<?x?xf32>, %[[H:.*]]: tensor<?xf32>)
// CHECK-DAG: %[[N:.*]] = tensor.dim %[[XS]], %c0
// CHECK-DAG: %[[T:.*]] = tensor.dim %[[XS]], %c1
// CHECK: %[[STACK:.*]] = tensor.empty(%[[T]], %[[N]])
// CHECK-NOT: tensor.empty
// CHECK: scf.for %[[I:.*]] = %{{.*}} to %[[T]] {{.*}} iter_args(%{{.*}} = %[[H]], %[[YS:.*]] = %[[STACK]])
// CHECK: %[[AT:.*]] = arith.subi %{{.*}}, %[[I]]
// CHECK: tensor.extract_slice %[[XS]][0, %[[AT]]] [%[[N]], 1]
// CHECK: cf.assert {{.*}} needs dimension 'N' of operand #0 to keep its size
// CHECK: tensor.insert_slice %{{.*}} into %[[YS]][%[[AT]], 0]
func.func @reversed(%xs: tensor<?x?xf32, #named.dims<N, T>>, %h: tensor<?xf32, #named.dims<N>>) -> tensor<?x?xf32> {
  // Nothing reads the last result, which gets no stack.
  %r:3 = named.scan over T reverse carry(%h : tensor<?xf32, #named.dims<N>>)
      inputs(%xs : tensor<?x?xf32, #named.dims<N, T>>) -> tensor<?xf32>, tensor<?x?xf32>, tensor<?x?xf32> {
  ^bb0(%t: index, %last: tensor<?xf32>, %x: tensor<?xf32>):
    named.yield %x, %x, %last : tensor<?xf32>, tensor<?xf32>, tensor<?xf32>
  }
  return %r#1 : tensor<?x?xf32>
}
