// RUN: named-opt %s --named-allocate-collectives -split-input-file -verify-diagnostics | FileCheck %s

// CHECK: func.func private @named_rt_all_gather.0(memref<?xf32>, memref<?xf32>) attributes
// CHECK: %[[OUT:.*]] = memref.alloc(%arg1)
// CHECK-NEXT: call @named_rt_all_gather.0(%arg0, %[[OUT]])
// CHECK-NEXT: return %[[OUT]]
func.func private @named_rt_all_gather.0(memref<?xf32>, index) -> memref<?xf32>
    attributes {dim = 0, element = "f32"}
func.func @f(%x: memref<?xf32>, %n: index) -> memref<?xf32> {
  %y = call @named_rt_all_gather.0(%x, %n) : (memref<?xf32>, index) -> memref<?xf32>
  return %y : memref<?xf32>
}

// -----

// expected-error @below {{is reserved for a collective of another form}}
func.func private @named_rt_all_reduce.0(tensor<4xf32>) -> tensor<4xf32>
    attributes {by = "sum", element = "f32"}
