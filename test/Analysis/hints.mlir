// RUN: not named-opt %s --allow-unregistered-dialect --named-verify -split-input-file 2>&1 | FileCheck %s --implicit-check-not=error: --implicit-check-not=warning:

!t = tensor<4x4xf32>

// A spec may have a name twice, and typing does not see it.
func.func @twice(%x: !t {named.expect = "seq seq"}) -> (!t {named.expect = "... seq"}) {
  %0 = named.rename %x [A, B] : !t -> !t
  %1 = named.transpose %x [0, 1] : !t -> !t
  return %1 : !t
}

func.func @expected(%x: !t {named.expect = "batch seq"}) -> !t {
  // CHECK: :[[#@LINE+1]]:{{.*}} error: 'named.transpose' op expects other names: 'seq' at position 0 of [seq, batch] clashes with 'batch'
  %0 = named.transpose %x [0, 1] {named.expect = "batch *"} : !t -> !t
  return %0 : !t
}

func.func @returned(%x: !t {named.expect = "batch seq"}) -> (!t {named.expect = "seq _"}) {
  // CHECK: :[[#@LINE+1]]:{{.*}} error: 'named.exp' op gives result #0 other names than are declared
  %0 = named.exp %x : !t
  return %0 : !t
}

func.func @relabelled(%x: !t {named.expect = "batch seq"}) -> (!t {named.expect = "batch key"}) {
  %0 = named.exp %x {named.relabel = "_ key"} : !t
  return %0 : !t
}

func.func @groups(%x: tensor<6xf32> {named.expect = "(group=2 copy)"},
                  %y: tensor<2xf32> {named.expect = "group"}) {
  %0 = named.repeat_interleave %y over [0] by [3] : tensor<2xf32> -> tensor<6xf32>
  %1 = named.mul %x, %0 : tensor<6xf32>
  %2 = named.repeat %y over [0] by [3] : tensor<2xf32> -> tensor<6xf32>
  // CHECK: :[[#@LINE+1]]:{{.*}} error: 'named.mul' op matches '(group copy)'
  %3 = named.mul %x, %2 : tensor<6xf32>
  return
}

func.func @annotated(%x: !t {named.expect = "batch seq"}) {
  %0 = named.exp %x {named.annotation = "b n", named.scope = 1} : !t
  %1 = named.transpose %x [0, 1] {named.annotation = "b n", named.scope = 2} : !t -> !t
  // CHECK: :[[#@LINE+1]]:{{.*}} warning: 'named.transpose' op expects other names
  %2 = named.transpose %x [0, 1] {named.annotation = "b n", named.scope = 1} : !t -> !t
  return
}

func.func @pointwise(%x: !t {named.expect = "batch seq"}, %y: tensor<4xi8> {named.expect = "batch"}) {
  %0 = "my.opaque"(%x, %y) : (!t, tensor<4xi8>) -> !t
  // CHECK: :[[#@LINE+1]]:{{.*}} error: 'my.blend' op matches 'seq' {{.*}} with 'batch'
  %1 = "my.blend"(%x, %y) {named.pointwise} : (!t, tensor<4xi8>) -> !t
  return
}

// -----

!t = tensor<4x4xf32>

module attributes {named.framework = "jax", named.ignore = [loc("clash"("f.py":2:0))]} {
  func.func @main(%x: !t {named.expect = "a b"}, %y: !t {named.expect = "b a"}) {
    %0 = named.add %x, %y : !t loc(callsite("g.py":1:0 at "f.py":2:0))
    // CHECK: f.py:3:0: error: subtract() matches 'a' at position 0 of the first operand ('a', 'b')
    // CHECK: `jnp.transpose(x, (1, 0))`
    %1 = named.sub %x, %y : !t loc("jit(f)/subtract"("f.py":3:0))
    return
  }
}
