// RUN: named-opt %s --named-mark-collectives -split-input-file -verify-diagnostics | FileCheck %s

// CHECK: @named_rt_all_reduce.0(tensor<4xf32> {bufferization.access = "read"})
func.func private @named_rt_all_reduce.0(tensor<4xf32>) -> tensor<4xf32>
    attributes {by = "sum", element = "f32"}

// -----

// expected-error @below {{is reserved for a collective of another form}}
func.func private @named_rt_all_reduce.0()

// -----

// expected-error @below {{is reserved for a collective of another form}}
func.func private @named_rt_compare.0(i32) attributes {title = "x"}
