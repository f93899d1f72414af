// RUN: named-opt %s --named-guard-divisions | FileCheck %s
// RUN: mlir-opt %s --load-pass-plugin=%plugin --pass-pipeline="builtin.module(named-guard-divisions)" \
// RUN:   | FileCheck %s

// CHECK-LABEL: @signed
// CHECK: cf.assert {{.*}} "integer division by zero"
// CHECK: arith.constant -128 : i8
// CHECK: %[[SAFE:.*]] = arith.select
// CHECK: arith.divsi %arg0, %[[SAFE]]
func.func @signed(%a: i8, %b: i8) -> i8 {
  %q = arith.divsi %a, %b : i8
  return %q : i8
}

// CHECK-LABEL: @by_constant
// CHECK-NOT: {{cf.assert|arith.select}}
func.func @by_constant(%a: i8) -> i8 {
  %c3 = arith.constant 3 : i8
  %q = arith.divsi %a, %c3 : i8
  return %q : i8
}
