// RUN: named-opt %s --named-expand-class-tests | FileCheck %s

// CHECK-LABEL: @scalars
// CHECK: math.absf
// CHECK: arith.cmpf ogt
// CHECK: arith.ori {{.*}} : i16
func.func @scalars(%x: bf16, %y: bf16) -> (i1, bf16) {
  %a = math.isinf %x : bf16
  %b = math.copysign %x, %y : bf16
  return %a, %b : i1, bf16
}

// CHECK-LABEL: @tensors
// CHECK-NEXT: math.isinf
// CHECK-NEXT: math.copysign
func.func @tensors(%x: tensor<?xbf16>) -> (tensor<?xi1>, tensor<?xbf16>) {
  %a = math.isinf %x : tensor<?xbf16>
  %b = math.copysign %x, %x : tensor<?xbf16>
  return %a, %b : tensor<?xi1>, tensor<?xbf16>
}
