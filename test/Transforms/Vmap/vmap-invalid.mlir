// RUN: named-opt %s --named-vmap=dim=B -split-input-file -verify-diagnostics
// RUN: echo 'func.func @f(%%x: tensor<f32>) { return }' > %t
// RUN: not named-opt %t --named-vmap 2>&1 | FileCheck %s --check-prefix=DIM
// RUN: not named-opt %t --named-vmap="dim=B at=2" 2>&1 | FileCheck %s --check-prefix=AT
// RUN: not named-opt %t --named-vmap="dim=B at=0,0" 2>&1 | FileCheck %s --check-prefix=COUNT
// RUN: not named-opt %t --named-vmap="dim=B argnums=0,0" 2>&1 | FileCheck %s --check-prefix=TWICE
// RUN: not named-opt %t --named-vmap="dim=B as=f" 2>&1 | FileCheck %s --check-prefix=TAKEN

// DIM: the option 'dim' must be the name of a dimension, not ''
// AT: argument #0 [] cannot get a dimension 'B' at position 2
// COUNT: in 'at' a position for each batched argument
// TWICE: has argument #0 listed twice
// TAKEN: cannot take the name 'f', which is in use

// expected-error @below {{argument #0 [B] cannot get a dimension 'B'}}
func.func @argument_has_the_name(%x: tensor<2xf32, #named.dims<B>>) {
  return
}

// -----

func.func @result_has_the_name(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @below {{a result has a dimension 'B' of its own}}
  %y = named.rename %x [B] : tensor<2xf32> -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @ragged(%x: tensor<2xf32>, %m: tensor<2xi1>) -> tensor<?xf32> {
  // expected-error @below {{cannot be batched over its mask}}
  %y = named.masked_select %x, %m : tensor<2xf32>, tensor<2xi1> -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// -----

func.func @other_dialect(%x: tensor<f32>) -> tensor<f32> {
  // expected-error @below {{'math.exp' op cannot be batched}}
  %y = math.exp %x : tensor<f32>
  return %y : tensor<f32>
}

// -----

func.func @own_position(%x: tensor<4xf32>, %i: tensor<i64>) -> tensor<f32> {
  %number = tensor.extract %i[] : tensor<i64>
  %at = arith.index_cast %number : i64 to index
  // expected-error @below {{each example has its own size, position or seed}}
  %y = named.select %x, %at 0 at ? : tensor<4xf32>, index -> tensor<f32>
  return %y : tensor<f32>
}

// -----

func.func @own_bound(%x: tensor<f32>, %n: tensor<i64>) -> tensor<f32> {
  %one = arith.constant 1 : i64
  %end = tensor.extract %n[] : tensor<i64>
  // expected-error @below {{each example would take another number of steps; use 'scf.while'}}
  %y = scf.for %i = %one to %end step %one iter_args(%c = %x) -> tensor<f32> : i64 {
    %s = named.sin %c : tensor<f32>
    scf.yield %s : tensor<f32>
  }
  return %y : tensor<f32>
}

// -----

// expected-error @below {{has no tensor argument to batch}}
func.func @no_tensor(%n: index) {
  return
}

// -----

func.func @draws_in_a_region(%x: tensor<f32>) -> tensor<f32> {
  // expected-error @below {{'scf.execute_region' op cannot be batched}}
  %y = scf.execute_region -> tensor<f32> {
    %r = named.rand seed 1 : tensor<f32>
    scf.yield %r : tensor<f32>
  }
  return %y : tensor<f32>
}

// -----

// expected-error @below {{argument #0 must be a tensor that 'named' ops take}}
func.func @unranked(%x: tensor<*xf32>) {
  return
}

// -----

func.func @other_encoding(%x: tensor<f32>) -> tensor<2xf32, "other"> {
  // expected-error @below {{cannot batch a result of type}}
  %y = tensor.empty() : tensor<2xf32, "other">
  return %y : tensor<2xf32, "other">
}

// -----

func.func @ragged_positions(%x: tensor<2xf32>) -> tensor<?x1xi64> {
  // expected-error @below {{cannot be batched over its input}}
  %y = named.nonzero %x : tensor<2xf32> -> tensor<?x1xi64>
  return %y : tensor<?x1xi64>
}
