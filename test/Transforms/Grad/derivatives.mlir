// Each op of the dialect has a derivative, or is listed as having none. Those of
// `math` show that the check finds an op that is neither.

// RUN: named-opt %s --test-named-derivatives -o /dev/null | FileCheck %s --implicit-check-not=named.

// CHECK: math.exp has neither a derivative nor an opt-out
func.func @load_both_dialects(%x: tensor<f32>) {
  %0 = named.exp %x : tensor<f32> -> tensor<f32>
  %1 = math.exp %x : tensor<f32>
  return
}
