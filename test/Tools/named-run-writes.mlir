// REQUIRES: compiler
// RUN: named-run %s | FileCheck %s
// RUN: named-run %s --plain-loops | FileCheck %s
// RUN: named-run %s --output %t.result.npy --output %t.argument.npy
// RUN: named-run %s --input %t.argument.npy | FileCheck %s
// RUN: not named-run %s --output %t.result.npy 2>&1 | FileCheck %s --check-prefix=COUNT

//      CHECK: result #0: index
// CHECK-NEXT: 2
// CHECK-NEXT: argument #0: tensor<2xi32>
// CHECK-NEXT: [1 1]
// COUNT: 2 output(s)
func.func @main(%x: tensor<2xi32>) -> (tensor<2xi32> {named.writes = 0}, index) {
  %y = named.ones : tensor<2xi32>
  %n = named.size %x 0 : tensor<2xi32> -> index
  return %y, %n : tensor<2xi32>, index
}
