// RUN: named-opt %s --named-verify -split-input-file -verify-diagnostics

!t = tensor<2x2xf32>

func.func @branches_unify(%c: i1, %x: !t {named.dims = #named.dims<N, *>}, %y: !t {named.dims = #named.dims<*, C>}) {
  %0 = scf.if %c -> !t {
    scf.yield %x : !t
  } else {
    scf.yield %y : !t
  }
  %1 = named.sum %0 over [N, C] : !t -> tensor<f32>
  return
}

// -----

!t = tensor<2x2xf32>

// expected-note @below {{'N' comes from argument #1}}
// expected-note @below {{'C' comes from argument #1}}
func.func @branches_clash(%c: i1, %x: !t {named.dims = #named.dims<N, C>}) {
  // expected-error @below {{'scf.if' op merges values with different names: 'C' at position 0 of [C, N] clashes with 'N' at position 0 of [N, C]}}
  // expected-note @below {{'named.align_to [N, C]' gives that order}}
  %0 = scf.if %c -> !t {
    scf.yield %x : !t
  } else {
    %t = named.transpose %x [N, C] : !t -> !t
    // expected-note @below {{passed on here, as operand #0}}
    scf.yield %t : !t
  }
  return
}

// -----

!t = tensor<2x2xf32>

// The sums and the ellipsis are right only with the names that reach them on a
// later trip; those of %b take two.
func.func @names_from_the_back_edge(%n: index, %x: !t {named.dims = #named.dims<N, C>}) {
  %zeros = named.zeros : !t
  %0:2 = scf.for %i = %n to %n step %n iter_args(%a = %zeros, %b = %zeros) -> (!t, !t) {
    %s = named.sum %a over [N] : !t -> tensor<2xf32>
    %o = named.align_to %b [C, ...] : !t -> !t
    %next = named.add %s, %x : tensor<2xf32>, !t -> !t
    scf.yield %next, %a : !t, !t
  }
  %1 = named.sum %0#1 over [N, C] : !t -> tensor<f32>
  return
}

// -----

!t = tensor<2x2xf32>

// The target of the write has no names at first, which would let it pass.
// expected-note @below {{'N' comes from}}
func.func @judged_by_final_names(%n: index, %x: !t {named.dims = #named.dims<N, *>}, %plain: !t) {
  %0 = scf.for %i = %n to %n step %n iter_args(%a = %plain) -> !t {
    // expected-error @below {{a named target must have exactly the names of the value}}
    %w = named.assign %a, %plain : !t, !t -> !t
    scf.yield %x : !t
  }
  return
}

// -----

!t = tensor<2x2xf32>

// expected-note @below {{'N' comes from argument #0}}
// expected-note @below {{'C' comes from argument #0}}
func.func @loop_does_not_settle(%x: !t {named.dims = #named.dims<N, C>}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // expected-error @below {{'scf.for' op carries a value whose names do not settle: 'C' at position 0 of [C, N] clashes with 'N'}}
  // expected-note @below {{named.align_to [N, C]}}
  %0 = scf.for %i = %c0 to %c1 step %c1 iter_args(%a = %x) -> !t {
    %t = named.transpose %a [0, 1] : !t -> !t
    // expected-note @below {{passed on here}}
    scf.yield %t : !t
  }
  return
}

// -----

!t = tensor<2x2xf32>

// expected-note @below {{'N' comes from argument #1}}
func.func @while_moves_a_name(%c: i1, %x: !t {named.dims = #named.dims<N, *>}) {
  // expected-error @below {{do not settle: 'N' at position 1 of [*, N] clashes with 'N' at position 0 of [N, *]}}
  // expected-note @below {{only 'named.rename'}}
  %0 = scf.while (%a = %x) : (!t) -> !t {
    scf.condition(%c) %a : !t
  } do {
  ^body(%b: !t):
    %t = named.transpose %b [0, 1] : !t -> !t
    // expected-note @below {{passed on here}}
    scf.yield %t : !t
  }
  return
}

// -----

!t = tensor<2xf32>

// expected-note @below {{'N' comes from argument #1}}
// expected-note @below {{'C' comes from argument #2}}
func.func @blocks(%c: i1, %x: !t {named.dims = #named.dims<N>}, %y: !t {named.dims = #named.dims<C>}) {
  cf.br ^later(%x : !t)
^earlier(%a: !t):
  // expected-error @below {{matches 'N'}}
  // expected-note @below {{named.rename [N]}}
  %0 = named.add %a, %y : !t, !t -> !t
  return
^later(%b: !t):
  cf.cond_br %c, ^later(%b : !t), ^earlier(%b : !t)
}

// -----

!t = tensor<2xf32>

func.func @select_is_a_branch(%c: i1, %x: !t {named.dims = #named.dims<N>}, %y: !t) {
  %0 = arith.select %c, %y, %x : !t
  %1 = named.sum %0 over [N] : !t -> tensor<f32>
  return
}

// -----

!t = tensor<2xf32>

func.func @circular() {
  return
^unreachable:
  // expected-error @below {{depends on its own result}}
  %0 = named.rename %1 [A] : !t -> !t
  %1 = named.rename %0 [B] : !t -> !t
  return
}
