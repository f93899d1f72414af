// RUN: named-opt %s --named-grad -split-input-file -verify-diagnostics

func.func @other_dialect(%x: tensor<f32>) -> tensor<f32> {
  // expected-error @below {{'math.exp' op has no derivative}}
  %y = math.exp %x : tensor<f32>
  return %y : tensor<f32>
}

// -----

func.func @one_operand(%a: tensor<f32>, %x: tensor<f32>) -> tensor<f32> {
  // expected-error @below {{'named.igamma' op has no derivative for operand #0}}
  %y = named.igamma %a, %x : tensor<f32>, tensor<f32> -> tensor<f32>
  return %y : tensor<f32>
}

// -----

func.func @collective(%x: tensor<f32>) -> tensor<f32> {
  // expected-error @below {{'named.all_reduce' op has no derivative; differentiate first, and then shard}}
  %y = named.all_reduce %x by sum : tensor<f32> -> tensor<f32>
  return %y : tensor<f32>
}

// -----

func.func @used_in_a_region(%x: tensor<f32>, %c: i1) -> tensor<f32> {
  // expected-error @below {{'scf.execute_region' op has no derivative}}
  %y = scf.execute_region -> tensor<f32> {
    scf.yield %x : tensor<f32>
  }
  return %y : tensor<f32>
}

// -----

func.func @while_in_a_branch(%x: tensor<f32>, %c: i1) -> tensor<f32> {
  %y = scf.if %c -> tensor<f32> {
    // expected-error @below {{'scf.while' op has no derivative, since its number of steps is not known beforehand; use 'named.scan'}}
    %z = scf.while (%a = %x) : (tensor<f32>) -> tensor<f32> {
      scf.condition(%c) %a : tensor<f32>
    } do {
    ^bb0(%a: tensor<f32>):
      scf.yield %a : tensor<f32>
    }
    scf.yield %z : tensor<f32>
  } else {
    scf.yield %x : tensor<f32>
  }
  return %y : tensor<f32>
}

// -----

func.func @fails_after_a_scan(%x: tensor<f32>, %n: index) -> tensor<f32> {
  %first = tensor.extract %x[] : tensor<f32>
  // expected-error @below {{'tensor.from_elements' op has no derivative}}
  %y = tensor.from_elements %first : tensor<f32>
  %r = named.scan over T length %n carry(%y : tensor<f32>) -> tensor<f32> {
  ^bb0(%t: index, %c: tensor<f32>):
    %s = named.sin %c : tensor<f32>
    named.yield %s : tensor<f32>
  }
  return %r : tensor<f32>
}

// -----

func.func @through_memory(%x: tensor<f32>) -> tensor<f32> {
  %m = memref.alloca() : memref<f32>
  %v = tensor.extract %x[] : tensor<f32>
  // expected-error @below {{'memref.store' op has no derivative}}
  memref.store %v, %m[] : memref<f32>
  %y = bufferization.to_tensor %m : memref<f32> to tensor<f32>
  return %y : tensor<f32>
}

// -----

func.func private @store(%x: tensor<f32>, %m: memref<f32>) {
  %v = tensor.extract %x[] : tensor<f32>
  memref.store %v, %m[] : memref<f32>
  return
}
func.func @memory_in_a_call(%x: tensor<f32>) -> tensor<f32> {
  %m = memref.alloca() : memref<f32>
  // expected-error @below {{'scf.execute_region' op has no derivative}}
  scf.execute_region {
    func.call @store(%x, %m) : (tensor<f32>, memref<f32>) -> ()
    scf.yield
  }
  %y = bufferization.to_tensor %m : memref<f32> to tensor<f32>
  return %y : tensor<f32>
}

// -----

func.func private @again(%x: tensor<f32>) -> tensor<f32> {
  // expected-error @below {{'func.call' op has no derivative}}
  %y = func.call @again(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}
func.func @recursion(%x: tensor<f32>) -> tensor<f32> {
  %y = func.call @again(%x) : (tensor<f32>) -> tensor<f32>
  return %y : tensor<f32>
}

// -----

// expected-error @below {{needs a float tensor of rank 0 as its first result}}
func.func @not_a_scalar(%x: tensor<2xf32>) -> tensor<2xf32> {
  return %x : tensor<2xf32>
}

// -----

// expected-error @below {{argument #0 must be a tensor of floats, not 'tensor<i32>'}}
func.func @integers(%x: tensor<i32>) {
  return
}

// -----

// expected-error @below {{has no argument #0}}
func.func @no_arguments() {
  return
}

// -----

// expected-error @below {{must be one block}}
func.func @branches(%x: tensor<f32>) -> tensor<f32> {
  cf.br ^exit
^exit:
  return %x : tensor<f32>
}

// -----

// expected-error @below {{has callers, so its type must stay; 'as=' names a new function}}
func.func @main(%x: tensor<2xf32>) -> tensor<f32> {
  %y = named.sum %x : tensor<2xf32> -> tensor<f32>
  return %y : tensor<f32>
}
func.func @caller(%x: tensor<2xf32>) {
  %y = func.call @main(%x) : (tensor<2xf32>) -> tensor<f32>
  return
}

// -----

// expected-error @below {{there is no function 'main' with a body; 'func=' chooses one}}
module {
}

// -----

!deep = tensor<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xf32>
func.func @rank(%x: !deep) -> tensor<f32> {
  // expected-error @below {{has a tensor of rank 17; gradients, batching and sharding take at most 16}}
  %y = named.sum %x : !deep -> tensor<f32>
  return %y : tensor<f32>
}
