// RUN: named-opt %s -split-input-file -verify-diagnostics

// expected-error @below {{result #0: 'named.writes' must be the position of an argument, not 1}}
func.func @no_such_argument(%x: tensor<2xf32>) -> (tensor<2xf32> {named.writes = 1}) {
  return %x : tensor<2xf32>
}

// -----

// expected-error @below {{cannot write 'tensor<3xf32>' into argument #0 of type 'tensor<2xf32>'}}
func.func @other_size(%x: tensor<2xf32>, %y: tensor<3xf32>) -> (tensor<3xf32> {named.writes = 0}) {
  return %y : tensor<3xf32>
}

// -----

// expected-error @below {{cannot write 'f32' into argument #0}}
func.func @scalar(%x: f32) -> (f32 {named.writes = 0}) {
  return %x : f32
}

// -----

// expected-error @below {{result #1: result #0 writes argument #0 too}}
func.func @twice(%x: tensor<2xf32>) -> (tensor<2xf32> {named.writes = 0}, tensor<2xf32> {named.writes = 0}) {
  return %x, %x : tensor<2xf32>, tensor<2xf32>
}
