// RUN: named-opt %s --named-verify -split-input-file -verify-diagnostics

!t = tensor<2x2xf32>

// Each call gets the names of its own argument back.
func.func @twice(%x: !t) -> !t {
  %0 = named.add %x, %x : !t, !t -> !t
  return %0 : !t
}

// expected-note @below {{'N' comes from argument #0 of @caller}}
// expected-note @below {{'C' comes from argument #1 of @caller}}
func.func @caller(%a: !t {named.dims = #named.dims<N, C>}, %b: !t {named.dims = #named.dims<C, N>}) {
  %0 = call @twice(%a) : (!t) -> !t
  %1 = call @twice(%b) : (!t) -> !t
  // expected-error @below {{matches 'N' at position 0 of operand #0 [N, C] with 'C'}}
  // expected-note @below {{named.align_to}}
  %2 = named.add %0, %1 : !t, !t -> !t
  return
}

// -----

!t = tensor<2xf32>

// The mistake shows under two namings, and is reported for the first.
func.func private @add(%x: !t, %y: !t) {
  // expected-error @below {{matches 'A' at position 0 of operand #0 [A] with 'B'}}
  // expected-note @below {{named.rename}}
  %0 = named.add %x, %y : !t, !t -> !t
  return
}

func.func private @between(%x: !t, %y: !t) {
  // expected-note @below {{with the names of this call}}
  call @add(%x, %y) : (!t, !t) -> ()
  return
}

// expected-note @below {{'A' comes from argument #0 of @caller}}
// expected-note @below {{'B' comes from argument #1 of @caller}}
func.func @caller(%a: !t {named.dims = #named.dims<A>}, %b: !t {named.dims = #named.dims<B>}) {
  call @between(%a, %a) : (!t, !t) -> ()
  call @between(%a, %b) : (!t, !t) -> ()
  call @between(%b, %a) : (!t, !t) -> ()
  return
}

// -----

!t = tensor<2x2xf32>

// expected-note @below {{'N' is written in this function}}
func.func private @external(!t {named.dims = #named.dims<N, C>}) -> (!t {named.dims = #named.dims<C, N>})

func.func @argument_clashes(%x: !t) {
  // expected-note @below {{'C' comes from this 'func.call'}}
  %0 = call @external(%x) : (!t) -> !t
  // expected-error @below {{cannot pass argument #0 of @external: 'C' at position 0 of [C, N] clashes with 'N' at position 0 of [N, C]}}
  // expected-note @below {{'named.align_to [N, C]' gives that order}}
  %1 = call @external(%0) : (!t) -> !t
  return
}

// -----

!t = tensor<2xf32>

// expected-note @below {{'N' comes from argument #0}}
// expected-note @below {{'C' is written in this function}}
func.func @result_clashes(%x: !t {named.dims = #named.dims<N>}) -> (!t {named.dims = #named.dims<C>}) {
  // expected-error @below {{cannot return result #0: 'N' at position 0 of [N] clashes with 'C'}}
  // expected-note @below {{only 'named.rename'}}
  return %x : !t
}

// -----

!t = tensor<2x2xf32>

// The result of the inner call has names only once the whole has been seen.
func.func private @even(%c: i1, %x: !t) -> !t {
  %0 = scf.if %c -> !t {
    %1 = func.call @odd(%c, %x) : (i1, !t) -> !t
    scf.yield %1 : !t
  } else {
    scf.yield %x : !t
  }
  return %0 : !t
}

func.func private @odd(%c: i1, %x: !t) -> !t {
  %0 = call @even(%c, %x) : (i1, !t) -> !t
  %1 = named.softmax %0 over [C] : !t -> !t
  return %1 : !t
}

func.func @recursion(%c: i1, %x: !t {named.dims = #named.dims<N, C>}) {
  %0 = call @odd(%c, %x) : (i1, !t) -> !t
  %1 = named.sum %0 over [N] : !t -> tensor<2xf32>
  return
}

// -----

!t = tensor<2xf32>

// On the first trip the callee sees no names, which is not held against it.
func.func private @needs_n(%x: !t) -> tensor<f32> {
  %0 = named.sum %x over [N] : !t -> tensor<f32>
  return %0 : tensor<f32>
}

func.func @call_in_loop(%n: index, %plain: !t, %x: !t {named.dims = #named.dims<N>}) {
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %plain) -> !t {
    %s = func.call @needs_n(%a) : (!t) -> tensor<f32>
    scf.yield %x : !t
  }
  return
}

// -----

!t = tensor<2xf32>

// A mistake is not reported again in a callee, or after it.
func.func private @needs_n(%x: !t) -> !t {
  %0 = named.softmax %x over [N] : !t -> !t
  return %0 : !t
}

// expected-note @below {{defined here}}
func.func @consequences(%x: !t {named.dims = #named.dims<N>}) {
  // expected-error @below {{no dimension 'K'}}
  %0 = named.softmax %x over [K] : !t -> !t
  %1 = call @needs_n(%0) : (!t) -> !t
  %2 = named.sum %1 over [N] : !t -> tensor<f32>
  return
}

// -----

!t = tensor<2xf32>

// Every function has a caller. The names enter at the cycle, not below it.
func.func @helper(%x: !t) {
  %0 = named.sum %x over [N] : !t -> tensor<f32>
  return
}

func.func private @pong(%x: !t) {
  call @helper(%x) : (!t) -> ()
  call @ping(%x) : (!t) -> ()
  return
}

func.func @ping(%x: !t {named.dims = #named.dims<N>}) {
  call @pong(%x) : (!t) -> ()
  return
}
