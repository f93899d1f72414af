// RUN: named-opt %s --canonicalize | FileCheck %s

// CHECK: arith.constant 3 : i32
func.func @upstream_passes_are_registered() -> i32 {
  %a = arith.constant 1 : i32
  %b = arith.constant 2 : i32
  %c = arith.addi %a, %b : i32
  return %c : i32
}
