// Names in attributes of results and of globals.
// RUN: named-opt %s --named-verify -allow-unregistered-dialect -split-input-file -verify-diagnostics

!t = tensor<4x4xf32>
func.func @constant_and_value(%x: !t) {
  // expected-note @below {{'A' comes from this 'arith.constant'}}
  %w = arith.constant {named.dims = #named.dims<A, B>} dense<1.0> : !t
  // expected-note @below {{'B' comes from this 'math.exp'}}
  %y = math.exp %x {named.dims = #named.dims<B, A>} : !t
  // expected-error @below {{matches 'A'}}
  // expected-note @below {{transposing operand #1 by [1, 0]}}
  %z = arith.addf %w, %y : !t
  return
}

// -----

!t = tensor<4x4xf32>
func.func @names_decide_meaning() -> tensor<4xf32, #named.dims<B>> {
  %r:2 = "my.op"() {named.dims = [unit, #named.dims<A, B>]} : () -> (!t, !t)
  %s = named.sum %r#1 over [A] : !t -> tensor<4xf32, #named.dims<B>>
  return %s : tensor<4xf32, #named.dims<B>>
}

// -----

!t = tensor<4xf32>
// expected-note @below {{'A' comes from argument #0 of @against_a_rule}}
func.func @against_a_rule(%x: !t {named.dims = #named.dims<A>}) {
  // expected-error @below {{cannot give result #0 the names written on it: 'A'}}
  // expected-note @below {{'B' comes from this 'math.exp'}}
  %y = math.exp %x {named.dims = #named.dims<B>} : !t
  return
}

// -----

!t = tensor<4xf32>
// expected-note @below {{'A' comes from argument #0 of @against_a_named_op}}
func.func @against_a_named_op(%x: !t {named.dims = #named.dims<A>}) {
  // expected-error @below {{gives 'A'}}
  // expected-note @below {{only 'named.rename' changes or drops a name}}
  %y = named.exp %x {named.dims = #named.dims<B>} : !t -> !t
  return
}

// -----

!t = tensor<4xf32>
func.func private @same(%x: !t) -> !t { return %x : !t }
// expected-note @below {{'A' comes from argument #0 of @against_a_callee}}
func.func @against_a_callee(%x: !t {named.dims = #named.dims<A>}) {
  // expected-error @below {{cannot give result #0 the names written on it: 'A'}}
  // expected-note @below {{'B' comes from this 'func.call'}}
  %y = call @same(%x) {named.dims = #named.dims<B>} : (!t) -> !t
  return
}

// -----

!t = tensor<4xf32>
// expected-note @below {{'A' comes from argument #0 of @against_a_loop}}
func.func @against_a_loop(%x: !t {named.dims = #named.dims<A>}, %n: index) {
  // expected-error @below {{merges values with different names: 'A'}}
  // expected-note @below {{'B' comes from this 'scf.for'}}
  // expected-note @below {{only 'named.rename' changes or drops a name}}
  %y = scf.for %i = %n to %n step %n iter_args(%a = %x) -> !t {
    scf.yield %a : !t
  } {named.dims = #named.dims<B>}
  return
}

// -----

!t = tensor<4xf32>
ml_program.global private mutable @g : !t {named.dims = #named.dims<A>}
// expected-note @below {{'B' comes from argument #0 of @load}}
func.func @load(%x: !t {named.dims = #named.dims<B>}) {
  // expected-note @below {{'A' comes from this 'ml_program.global_load'}}
  %w = ml_program.global_load @g : !t
  // expected-error @below {{matches 'A'}}
  %y = arith.addf %w, %x : !t
  return
}

// -----

!t = tensor<4xf32>
ml_program.global private mutable @g : !t {named.dims = #named.dims<A>}
// expected-note @below {{'B' comes from argument #0 of @store}}
func.func @store(%x: !t {named.dims = #named.dims<B>}) {
  // expected-error @below {{cannot store into the global: 'B'}}
  // expected-note @below {{'A' is declared for this 'ml_program.global_store'}}
  ml_program.global_store @g = %x : !t
  return
}

// -----

!t = tensor<4xf32>
ml_program.global private mutable @g : !t {named.dims = #named.dims<A>}
// expected-note @below {{'B' comes from argument #0 of @with_tokens}}
ml_program.subgraph @with_tokens(%x: !t {named.dims = #named.dims<B>}) {
  %first = ml_program.token
  %w, %second = ml_program.global_load_graph @g ordering(%first -> !ml_program.token) : !t
  %s = named.sum %w over [A] : !t -> tensor<f32>
  // expected-error @below {{cannot store into the global: 'B'}}
  // expected-note @below {{'A' is declared for this 'ml_program.global_store_graph'}}
  %third = ml_program.global_store_graph @g = %x ordering(%second -> !ml_program.token) : !t
  ml_program.output
}

// -----

!t = tensor<4xf32>
"util.global"() <{sym_name = "g", type = !t}> {named.dims = #named.dims<A>} : () -> ()
// expected-note @below {{'B' comes from argument #0 of @generic}}
func.func @generic(%x: !t {named.dims = #named.dims<B>}) {
  %w = "util.global.load"() <{global = @g}> : () -> !t
  %s = named.sum %w over [A] : !t -> tensor<f32>
  "util.global.store"(%w) <{global = @g}> : (!t) -> ()
  // expected-error @below {{cannot store into the global: 'B'}}
  // expected-note @below {{'A' is declared for this 'util.global.store'}}
  "util.global.store"(%x) <{global = @g}> : (!t) -> ()
  return
}

// -----

!t = tensor<4x4xf32>
ml_program.global private mutable @g : !t {named.dims = #named.dims<A, *>}
func.func @load_adds_a_name() {
  %w = ml_program.global_load @g : !t {named.dims = #named.dims<*, B>}
  %s = named.sum %w over [A, B] : !t -> tensor<f32>
  return
}

// -----

!t = tensor<4x4xf32>
ml_program.global private mutable @g : !t {named.dims = #named.dims<A, *>}
func.func @load_moves_a_name() {
  // expected-error @below {{has #named.dims<*, A>, but its global has #named.dims<A, *>}}
  %w = ml_program.global_load @g : !t {named.dims = #named.dims<*, A>}
  return
}

// -----

"util.global"() <{sym_name = "g", type = tensor<4xf32>}> {named.dims = #named.dims<A>} : () -> ()
// expected-error @below {{uses the global @g: #named.dims<A> has 1 entry, but the tensor has rank 2}}
%other_rank = "util.global.load"() <{global = @g}> : () -> tensor<2x2xf32>

// -----

// expected-error @below {{has names that nothing would read, since no op loads or stores it directly; put them on the op that gives its tensor}}
"util.global"() <{sym_name = "g", type = tensor<4xf32>}> {named.dims = #named.dims<A>} : () -> ()
// expected-note @below {{used here}}
%only_by_address = "util.global.address"() <{global = @g}> : () -> !util.ptr<tensor<4xf32>>

// -----

// expected-error @below {{has names in 'dims', where nothing would read them; did you mean 'named.dims'?}}
%no_prefix = tensor.empty() {dims = #named.dims<A>} : tensor<4xf32>

// -----

// expected-error @below {{has 'named.dims' among its properties, where nothing would read it; move it from}}
%property = "my.op"() <{named.dims = #named.dims<A>}> : () -> tensor<4xf32>

// -----

// expected-error @below {{has names in a type: only a ranked tensor has names, not 'memref<4xf32, #named.dims<A>>'}}
// expected-note @below {{nothing would read these names}}
func.func private @memory_space(memref<4xf32, #named.dims<A>>)

// -----

!t = tensor<4xf32>
func.func @arguments_of_a_call(%x: !t) {
  // expected-error @below {{argument #0: nothing would read these names; put them on the function that is called, or in a 'named.dims' on the op that defines the value}}
  "func.call"(%x) <{callee = @arguments_of_a_call, arg_attrs = [{named.dims = #named.dims<A>}]}> : (!t) -> ()
  return
}

// -----

!t = tensor<4xf32>
func.func @outer() {
  builtin.module {
    func.func @nested(%x: !t {named.dims = #named.dims<A>}) {
      %s = named.sum %x over [A] : !t -> tensor<f32>
      return
    }
    // expected-error @below {{argument #0: nothing would read these names; the function must not lie in another, nor use values from outside}}
    func.func private @nested_declaration(!t {named.dims = #named.dims<A>})
  }
  return
}
