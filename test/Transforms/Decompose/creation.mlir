// RUN: named-opt %s --named-decompose=strict > %t
// RUN: FileCheck %s < %t
// RUN: named-opt %t --named-verify=strict -o /dev/null

!t = tensor<?xf32, #named.dims<T>>

// Each half counts from its own end, in f64.
// CHECK-LABEL: @linspace
// CHECK: %[[STEP:.*]] = named.div
// CHECK: named.arange %arg2
// CHECK-DAG: %[[RISING:.*]] = named.add %arg0, %{{.*}} -> tensor<?xf64>
// CHECK-DAG: %[[FALLING:.*]] = named.sub %arg1, %{{.*}} -> tensor<?xf64>
// CHECK: named.where %{{.*}}, %[[RISING]], %[[FALLING]]
// CHECK: named.cast {{.*}} -> tensor<?xf32>
// CHECK-NEXT: named.rename %{{.*}} [T]
func.func @linspace(%start: tensor<f64>, %end: tensor<f64>, %count: index) -> !t {
  %y = named.linspace %start, %end, %count : tensor<f64>, tensor<f64>, index -> !t
  return %y : !t
}

// CHECK-LABEL: @linspace_of_integers
// CHECK-DAG: named.trunc %arg0
// CHECK-DAG: named.trunc %arg1
// CHECK: named.cast {{.*}} -> tensor<5xi32>
func.func @linspace_of_integers(%start: tensor<f64>, %end: tensor<f64>) -> tensor<5xi32> {
  %y = named.linspace %start, %end : tensor<f64>, tensor<f64> -> tensor<5xi32>
  return %y : tensor<5xi32>
}
