// RUN: named-opt %s --named-cpu-approximate-math | FileCheck %s
// RUN: named-opt %s --named-cpu-approximate-math=ldexp | FileCheck %s --check-prefixes=CHECK,LDEXP
// RUN: named-opt %s --named-cpu-approximate-math=fma=false | FileCheck %s --check-prefix=LIBM

// CHECK-NOT: math.exp
// CHECK: math.fma
// LDEXP: llvm.ldexp
// CHECK: math.exp %arg1 : f32
// LIBM: math.exp %arg0
func.func @f(%vector: vector<8xf32>, %scalar: f32) -> (vector<8xf32>, f32) {
  %a = math.exp %vector : vector<8xf32>
  %b = math.exp %scalar : f32
  return %a, %b : vector<8xf32>, f32
}
