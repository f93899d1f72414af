// RUN: grep -v expected- %s | named-opt --named-verify -split-input-file -o /dev/null
// RUN: named-opt %s --named-verify=strict -split-input-file -verify-diagnostics
// RUN: %if compiler %{ named-opt %s --convert-named-to-linalg=strict -split-input-file -verify-diagnostics -o /dev/null %}

!nc = tensor<2x2xf32, #named.dims<N, C>>

// expected-note @below {{'C' comes from argument #0}}
// expected-note @below {{defined here with dimensions [*]}}
func.func @unnamed_vector(%x: !nc, %scale: tensor<2xf32>) {
  // expected-error @below {{matches 'C' at position 1 of operand #0 [N, C] with an unnamed dimension at position 0 of operand #1 [*], which strict mode forbids}}
  // expected-note @below {{'named.refine_names' can name it}}
  %0 = named.mul %x, %scale : !nc, tensor<2xf32> -> !nc
  return
}

// -----

!nc = tensor<2x2xf32, #named.dims<N, C>>
!t = tensor<2x2xf32>

func.func @exceptions(%x: !nc, %padded: tensor<2xf32, #named.dims<C>>,
                      %unit: tensor<2x1xf32, #named.dims<N, *>>, %plain: !t) {
  %0 = named.mul %x, %padded : !nc, tensor<2xf32, #named.dims<C>> -> !nc
  %1 = named.mul %x, %unit : !nc, tensor<2x1xf32, #named.dims<N, *>> -> !nc
  %ones = named.ones : !t
  %2 = named.mul %x, %ones : !nc, !t -> !nc
  %splat = arith.constant dense<2.0> : !t
  %3 = named.mul %splat, %x : !t, !nc -> !nc
  %empty = tensor.empty() : !t
  %4 = named.cat %x, %empty over [N] : !nc, !t -> tensor<4x2xf32>
  %5 = named.mul %plain, %plain : !t, !t -> !t
  %6 = arith.addf %5, %5 : !t
  return
}

// -----

!k = tensor<2xf32, #named.dims<K>>
!j = tensor<2xf32, #named.dims<J>>

// expected-note @below {{'K' comes from}}
// expected-note @below {{'J' comes from}}
func.func @warnings_are_errors(%x: !k, %y: !j) {
  // expected-error @below {{sums over differently named dimensions}}
  // expected-note @below {{'named.rename [K]' on operand #1}}
  %0 = named.matmul %x, %y : !k, !j -> tensor<f32>
  return
}

// -----

!n = tensor<2xf32, #named.dims<N>>

func.func private @external(!n)
func.func private @unchecked(tensor<2xf32>)

// expected-note @below {{'N' comes from}}
func.func @no_rule(%x: !n) {
  // expected-error @below {{'builtin.unrealized_conversion_cast' op has no rule for the names [N] of operand #0}}
  // expected-note @below {{'named.rename' can drop the names first}}
  %0 = builtin.unrealized_conversion_cast %x : !n to i32
  call @external(%x) : (!n) -> ()
  %1 = tensor.cast %x : !n to tensor<2xf32>
  // expected-error @below {{'func.call' op has no rule}}
  // expected-note @below {{named.rename}}
  call @unchecked(%1) : (tensor<2xf32>) -> ()
  return
}

// -----

!t = tensor<2xf32>

// expected-note @below {{'N' comes from}}
func.func @control_flow(%c: i1, %n: index, %x: !t {named.dims = #named.dims<N>}, %plain: !t) -> !t {
  %zeros = named.zeros : !t
  %0 = scf.for %i = %n to %n step %n iter_args(%sum = %zeros) -> !t {
    %next = named.add %sum, %x : !t, !t -> !t
    scf.yield %next : !t
  }
  %1 = scf.if %c -> !t {
    scf.yield %0 : !t
  } else {
    // expected-error @below {{matches an unnamed dimension at position 0 of operand #0 [*] with 'N'}}
    scf.yield %plain : !t
  }
  return %1 : !t
}

// -----

!t = tensor<2xf32>

// expected-note @below {{'N' comes from argument #0 of @takes_n}}
func.func private @takes_n(%x: !t {named.dims = #named.dims<N>}) {
  return
}

// expected-note @below {{'C' is written in this function}}
func.func @calls_and_returns(%plain: !t) -> (!t {named.dims = #named.dims<C>}) {
  // expected-error @below {{matches an unnamed dimension at position 0 of operand #0 [*] with 'N'}}
  call @takes_n(%plain) : (!t) -> ()
  // expected-error @below {{with 'C', which strict mode forbids}}
  return %plain : !t
}
