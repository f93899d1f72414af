// RUN: named-opt %s --named-bufferize -split-input-file -verify-diagnostics | FileCheck %s

// CHECK-LABEL: @argument_is_not_written(%arg0: memref<4xf32>,
// CHECK: %[[COPY:.*]] = memref.alloc
// CHECK: memref.copy %arg0, %[[COPY]]
// CHECK: memref.store {{.*}} %[[COPY]][
func.func @argument_is_not_written(%x: tensor<4xf32>, %v: f32, %i: index) -> tensor<4xf32> {
  %y = tensor.insert %v into %x[%i] : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

func.func @elementwise(%x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error @below {{op was not bufferized}}
  %y = math.exp %x : tensor<4xf32>
  return %y : tensor<4xf32>
}
