// RUN: named-opt %s --allow-unregistered-dialect --named-verify -split-input-file -verify-diagnostics

// expected-error @+1 {{argument #0: 'named.expect' has 2 dimensions, but the tensor has rank 1}}
func.func private @f(tensor<4xf32> {named.expect = "a b"})

// -----

// expected-error @+1 {{nothing would read 'named.expect'; it is for a registered function with a body}}
func.func private @f(tensor<4xf32> {named.expect = "a"})

// -----

// expected-error @+1 {{'named.relabel' has (a=3 b), which does not divide the size 4 of dimension 0}}
%0 = "my.op"() {named.relabel = "(a=3 b)"} : () -> tensor<4xf32>

// -----

// expected-error @+1 {{'named.expect' must be a string}}
%0 = "my.op"() {named.expect = 3} : () -> tensor<4xf32>

// -----

// expected-error @+1 {{'named.expect' is for a ranked tensor, not 'f32'}}
%0 = "my.op"() {named.expect = ""} : () -> f32

// -----

// expected-error @+1 {{'named.expect' is for an op with one result}}
"my.op"() {named.expect = "a"} : () -> ()

// -----

// expected-error @+1 {{'named.role' is in a place where nothing would read it}}
%0 = "my.op"() {named.role = "weight"} : () -> tensor<4xf32>

// -----

// expected-error @+1 {{'named.role' must be "weight" or "constant"}}
func.func private @f(tensor<4xf32> {named.role = "bias"})

// -----

func.func @f(%x: tensor<3xf32>) {
  // expected-error @+1 {{'named.pointwise' needs 'tensor<3xf32>' to broadcast to 'tensor<4xf32>'}}
  %0 = "my.op"(%x) {named.pointwise} : (tensor<3xf32>) -> tensor<4xf32>
  return
}

// -----

// expected-error @+1 {{'named.framework' must be "pytorch" or "jax", on a module}}
module attributes {named.framework = "keras"} {}

// -----

// expected-error @+1 {{'named.ignore' must be a list of}}
module attributes {named.ignore = [loc("softmax")]} {}
