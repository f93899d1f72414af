// RUN: named-opt %s --named-lower-asserts | FileCheck %s

// CHECK: scf.if
// CHECK: llvm.call @named_rt_fail_comparison(%{{.*}}, %arg0, %arg1)
// CHECK: scf.if
// CHECK: llvm.call @named_rt_fail(
// CHECK: llvm.mlir.global {{.*}}lower-asserts.mlir:{{[0-9]+}}:3: differ\00"
func.func @f(%a: i64, %b: i64, %ok: i1) {
  %same = arith.cmpi eq, %a, %b : i64
  cf.assert %same, "differ"
  cf.assert %ok, "refused"
  return
}
