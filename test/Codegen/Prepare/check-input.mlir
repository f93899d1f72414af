// RUN: named-opt %s --named-check-input -split-input-file -verify-diagnostics | FileCheck %s

// CHECK: func.func private @named_rt_part.0
func.func private @named_rt_part.0(index) -> (index, index)

// -----

// expected-error @below {{cannot compile function 'f', which has no body}}
func.func private @f()

// -----

// expected-error @below {{cannot compile the unranked type}}
func.func @unranked(%x: tensor<*xf32>) {
  return
}

// -----

// expected-error @below {{the symbol name "named_rt_fail.0" is reserved}}
func.func private @named_rt_fail.0()
