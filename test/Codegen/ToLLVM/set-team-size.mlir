// RUN: named-opt %s --named-set-team-size | FileCheck %s

// CHECK: %[[THREADS:.*]] = llvm.call @named_rt_num_threads()
// CHECK-NEXT: omp.parallel num_threads(%[[THREADS]] : i32)
func.func @f() {
  omp.parallel {
    omp.terminator
  }
  return
}
