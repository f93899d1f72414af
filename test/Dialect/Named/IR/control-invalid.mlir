// RUN: named-opt %s --split-input-file --verify-diagnostics

func.func @no_length() {
  // expected-error @below {{needs an input or a length}}
  named.scan over T {
  ^bb0(%t: index):
    named.yield
  }
  return
}

// -----

func.func @no_position(%xs: tensor<4xf32>) {
  // expected-error @below {{after 'at' a position for each input}}
  named.scan over * inputs(%xs : tensor<4xf32>) {
  ^bb0(%t: index, %x: tensor<f32>):
    named.yield
  }
  return
}

// -----

// expected-note @below {{defined here}}
func.func @position_out_of_range(%xs: tensor<4xf32>) {
  // expected-error @below {{position 1}}
  named.scan over * at [1] inputs(%xs : tensor<4xf32>) {
  ^bb0(%t: index, %x: tensor<f32>):
    named.yield
  }
  return
}

// -----

func.func @arguments(%xs: tensor<4xf32>) {
  // expected-error @below {{needs a body that takes an 'index', 0 carried value(s) and 1 point(s)}}
  named.scan over T at [0] inputs(%xs : tensor<4xf32>) {
  ^bb0(%x: tensor<f32>):
    named.yield
  }
  return
}

// -----

func.func @too_few_yields(%h: tensor<f32>, %n: index) {
  // expected-error @below {{yields 0 value(s), but carries 1 and has 1 result(s)}}
  %r = named.scan over T length %n carry(%h : tensor<f32>) -> tensor<f32> {
  ^bb0(%t: index, %c: tensor<f32>):
    named.yield
  }
  return
}

// -----

func.func @lengths(%a: tensor<4xf32>, %b: tensor<5xf32>) {
  // expected-error @below {{needs equal sizes}}
  named.scan over T at [0, 0] inputs(%a, %b : tensor<4xf32>, tensor<5xf32>) {
  ^bb0(%t: index, %x: tensor<f32>, %y: tensor<f32>):
    named.yield
  }
  return
}

// -----

func.func @point(%xs: tensor<4x2xf32, #named.dims<T, C>>) {
  // expected-error @below {{takes a point of}}
  named.scan over T inputs(%xs : tensor<4x2xf32, #named.dims<T, C>>) {
  ^bb0(%t: index, %x: tensor<4xf32>):
    named.yield
  }
  return
}

// -----

func.func @carry(%h: tensor<2xf32>, %other: tensor<3xf32>, %n: index) {
  // expected-error @below {{carries value #0 as 'tensor<2xf32>' and as 'tensor<3xf32>'}}
  %r = named.scan over T length %n carry(%h : tensor<2xf32>) -> tensor<2xf32> {
  ^bb0(%t: index, %c: tensor<2xf32>):
    named.yield %other : tensor<3xf32>
  }
  return
}

// -----

func.func @stack_length(%xs: tensor<4xf32, #named.dims<T>>) {
  // expected-error @below {{cannot stack an output for each point of}}
  %r = named.scan over T inputs(%xs : tensor<4xf32, #named.dims<T>>) -> tensor<5xf32> {
  ^bb0(%t: index, %x: tensor<f32>):
    named.yield %x : tensor<f32>
  }
  return
}

// -----

func.func @stacked_number(%n: index) {
  // expected-error @below {{cannot stack an output of type 'index'}}
  %r = named.scan over T length %n -> tensor<?xi64> {
  ^bb0(%t: index):
    named.yield %t : index
  }
  return
}

// -----

func.func @name_twice(%xs: tensor<4xf32, #named.dims<T>>) {
  // expected-error @below {{has a dimension 'T' already}}
  %r = named.scan over T inputs(%xs : tensor<4xf32, #named.dims<T>>) -> tensor<4x4xf32> {
  ^bb0(%t: index, %x: tensor<f32>):
    named.yield %xs : tensor<4xf32, #named.dims<T>>
  }
  return
}
