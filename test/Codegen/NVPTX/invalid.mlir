// RUN: named-opt %s --named-to-nvptx -split-input-file -verify-diagnostics -o /dev/null

func.func @complex(%x: tensor<8xcomplex<f32>>) -> tensor<8xcomplex<f32>> {
  // expected-error @below {{cannot compile 'memref<8xcomplex<f32>>' for the GPU}}
  return %x : tensor<8xcomplex<f32>>
}

// -----

func.func @quadruple(%x: tensor<8xf32>) -> tensor<8xf32> {
  // expected-error @below {{cannot compile 'arith.extf' on 'f128' for the GPU}}
  %w = arith.extf %x : tensor<8xf32> to tensor<8xf128>
  %s = arith.mulf %w, %w : tensor<8xf128>
  %y = arith.truncf %s : tensor<8xf128> to tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

func.func @wide_integer(%x: tensor<8xi128>) -> tensor<8xf32> {
  // expected-error @below {{cannot compile 'arith.sitofp' on 'i128' for the GPU}}
  %y = arith.sitofp %x : tensor<8xi128> to tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

func.func @own_launch(%x: memref<f32>, %y: f32) {
  %one = arith.constant 1 : index
  // expected-error @below {{cannot compile 'gpu.launch'}}
  gpu.launch blocks(%a, %b, %c) in (%d = %one, %e = %one, %f = %one)
             threads(%g, %h, %i) in (%j = %one, %k = %one, %l = %one) {
    memref.store %y, %x[] : memref<f32>
    gpu.terminator
  }
  return
}
