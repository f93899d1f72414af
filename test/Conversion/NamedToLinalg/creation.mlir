// RUN: named-opt %s --convert-named-to-linalg --mlir-print-local-scope | FileCheck %s --implicit-check-not=named.dims

// CHECK-LABEL: @full
// CHECK: cf.assert %{{.*}}, "'named.full' op needs operand #0, a size, to be 0 or more"
// CHECK: %[[VALUE:.*]] = arith.constant 1.25{{.*}} : f32
// CHECK: %[[EMPTY:.*]] = tensor.empty(%arg0) : tensor<?xf32>
// CHECK: linalg.fill ins(%[[VALUE]] : f32) outs(%[[EMPTY]]
func.func @full(%count: index) -> tensor<?xf32, #named.dims<N>> {
  %y = named.full %count 1.25 : index -> tensor<?xf32, #named.dims<N>>
  return %y : tensor<?xf32, #named.dims<N>>
}

// CHECK-LABEL: @arange
// CHECK: iterator_types = ["parallel"]
// CHECK: linalg.index 0
// CHECK: arith.muli
// CHECK: arith.addi
// CHECK: arith.sitofp
func.func @arange() -> tensor<5xf32> {
  %y = named.arange from 2 step 3 : tensor<5xf32>
  return %y : tensor<5xf32>
}

// CHECK-LABEL: @eye
// CHECK: %[[ROW:.*]] = linalg.index 0
// CHECK: %[[COLUMN:.*]] = linalg.index 1
// CHECK: arith.cmpi eq, %[[ROW]], %[[COLUMN]]
func.func @eye() -> tensor<2x3xf32> {
  %y = named.eye : tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}
