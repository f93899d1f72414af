// RUN: named-opt %s --named-to-nvptx -split-input-file -verify-diagnostics -o /dev/null

func.func @vector_on_the_host(%x: tensor<8xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  // expected-error @below {{cannot compile 'vector.transfer_read' for the GPU}}
  %v = vector.transfer_read %x[%c0], %zero : tensor<8xf32>, vector<8xf32>
  %s = vector.reduction <add>, %v : vector<8xf32> into f32
  return %s : f32
}

// -----

func.func @complex(%x: tensor<8xcomplex<f32>>) -> tensor<8xcomplex<f32>> {
  // expected-error @below {{cannot compile 'memref<8xcomplex<f32>>' for the GPU}}
  return %x : tensor<8xcomplex<f32>>
}

// -----

func.func @eight_bits(%x: tensor<8xf8E5M2>) -> tensor<8xf32> {
  // expected-error @below {{cannot compile}}
  %y = arith.extf %x : tensor<8xf8E5M2> to tensor<8xf32>
  return %y : tensor<8xf32>
}

// -----

func.func @own_launch() {
  %one = arith.constant 1 : index
  // expected-error @below {{cannot compile 'gpu.launch'}}
  gpu.launch blocks(%a, %b, %c) in (%d = %one, %e = %one, %f = %one)
             threads(%g, %h, %i) in (%j = %one, %k = %one, %l = %one) {
    gpu.barrier
    gpu.terminator
  }
  return
}
