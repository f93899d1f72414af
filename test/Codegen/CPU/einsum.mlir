// Each step of an einsum takes the matmul kernel, in the order that keeps the
// intermediate result small.
// RUN: named-opt %s --named-to-cpu --mlir-print-ir-after=named-cpu-select-schedules -o /dev/null 2>&1 | FileCheck %s

// CHECK-LABEL: @chain
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : memref<64x32xf32>) {{.*}}register_rows
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : memref<?x32xf32>) {{.*}}register_rows
// CHECK-NOT: linalg.generic
func.func @chain(%a: tensor<?x64xf32>, %b: tensor<64x512xf32>, %c: tensor<32x512xf32>) -> tensor<?x32xf32> {
  %0 = named.einsum %a, %b, %c by "ij,jk,lk"
      : tensor<?x64xf32>, tensor<64x512xf32>, tensor<32x512xf32> -> tensor<?x32xf32>
  return %0 : tensor<?x32xf32>
}
