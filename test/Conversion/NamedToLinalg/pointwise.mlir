// RUN: named-opt %s --convert-named-to-linalg --mlir-print-local-scope | FileCheck %s --implicit-check-not=named.dims

!x = tensor<2x3xf16, #named.dims<N, C>>
!c = tensor<3xf16, #named.dims<C>>

// f16 is computed in f32.
// CHECK-LABEL: @add
// CHECK: indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0, d1)>]
// CHECK-SAME: iterator_types = ["parallel", "parallel"]
// CHECK: %[[A:.*]] = arith.extf
// CHECK-NEXT: %[[B:.*]] = arith.extf
// CHECK-NEXT: %[[SUM:.*]] = arith.addf %[[A]], %[[B]] : f32
// CHECK-NEXT: arith.truncf %[[SUM]] : f32 to f16
func.func @add(%x: !x, %b: !c) -> !x {
  %y = named.add %x, %b : !x, !c -> !x
  return %y : !x
}

// CHECK-LABEL: @unsigned_comparison
// CHECK: arith.cmpi ult
func.func @unsigned_comparison(%a: tensor<3xui8>, %b: tensor<3xui8>) -> tensor<3xi1> {
  %y = named.lt %a, %b : tensor<3xui8>, tensor<3xui8> -> tensor<3xi1>
  return %y : tensor<3xi1>
}

// CHECK-LABEL: @integer_division
// CHECK: cf.assert %{{.*}}, "'named.floor_divide' op divides an integer by 0"
// CHECK: arith.divsi
func.func @integer_division(%a: tensor<3xi32>, %b: tensor<3xi32>) -> tensor<3xi32> {
  %y = named.floor_divide %a, %b : tensor<3xi32>, tensor<3xi32> -> tensor<3xi32>
  return %y : tensor<3xi32>
}

// A composite op is one kernel, and rounds once.
// CHECK-LABEL: @composite
// CHECK: linalg.generic
// CHECK-NOT: {{linalg.generic|arith.truncf}}
// CHECK: arith.mulf
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: arith.addf
// CHECK-NEXT: arith.truncf
// CHECK-NOT: linalg.generic
// CHECK: return
func.func @composite(%x: !x, %b: !c, %scale: tensor<f16>) -> !x {
  %y = named.addcmul %x, %b, %x, %scale : !x, !c, !x, tensor<f16> -> !x
  return %y : !x
}
