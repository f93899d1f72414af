// RUN: named-opt %s --named-set-team-size -split-input-file -verify-diagnostics | FileCheck %s

// CHECK: %[[THREADS:.*]] = llvm.call @named_rt_num_threads()
// CHECK-NEXT: omp.parallel num_threads(%[[THREADS]] : i32)
func.func @f() {
  omp.parallel {
    omp.terminator
  }
  return
}

// -----

llvm.func @named_rt_num_threads()

func.func @declared_otherwise() {
  // expected-error @below {{calling function with void result must not produce values}}
  omp.parallel {
    omp.terminator
  }
  return
}
