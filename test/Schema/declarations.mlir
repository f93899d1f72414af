// RUN: named-opt %s --named-verify -allow-unregistered-dialect -split-input-file -verify-diagnostics

// expected-error @below {{column 27: the argument name 'x' is repeated}}
module attributes {named.schemas = ["my::f(Tensor x, Tensor<N> x) -> ()"]} {}

// -----

// expected-error @below {{result #0 has '$t', which no input binds}}
func.func private @f(tensor<2xf32>) -> tensor<2xf32>
    attributes {named.schema = "f(Tensor<t> x, int t) -> Tensor<$t>"}

// -----

// expected-error @below {{result 'y' has '...', which no input binds}}
module attributes {named.schemas = ["my::f(Tensor x) -> (Tensor<...> y)"]} {}

// -----

// expected-error @below {{the op 'my::f' is declared twice}}
// expected-note @below {{first as my::f(int a) -> ()}}
module attributes {named.schemas = [
  "my::f(int a) -> ()", "my::f.other() -> ()", "my::f(int b) -> ()"
]} {}

// -----

// expected-error @below {{result #0 is the written argument 'x', but has another type}}
module attributes {named.schemas = ["f(Tensor(a!)<A, B> x) -> Tensor(a!)<B, A>"]} {}

// -----

// expected-error @below {{argument 'd' has a tensor that cannot be checked}}
module attributes {named.schemas = ["f(Dict(str, Tensor<N>) d) -> ()"]} {}

// -----

// expected-error @below {{write 'float'}}
module attributes {named.schemas = ["f(double x) -> ()"]} {}

// -----

// expected-error @below {{'named.schemas' must be an array of strings, on a module}}
module attributes {named.schemas = "f() -> ()"} {}

// -----

// expected-error @below {{'named.schemas' must be an array of strings, on a module}}
func.func private @f() attributes {named.schemas = ["f() -> ()"]}

// -----

// expected-error @below {{'named.schema' must be a string, on a function without a body}}
func.func @f() attributes {named.schema = "f() -> ()"} {
  // expected-error @below {{'named.schema' must be a string, on a function without a body}}
  "my.f"() {named.schema = "f() -> ()"} : () -> ()
  return
}

// -----

// The nearest module's schema holds, and only within it.
module attributes {named.schemas = ["my::f(Tensor<A> x) -> ()"]} {
  module attributes {named.schemas = ["my::f(Tensor<B> x) -> ()", "my::g(Tensor<B> x) -> ()"]} {
    func.func @inner(%b: tensor<2xf32, #named.dims<B>>) {
      "my.f"(%b) : (tensor<2xf32, #named.dims<B>>) -> ()
      return
    }
  }
  func.func @outer(%a: tensor<2xf32, #named.dims<A>>) {
    "my.f"(%a) : (tensor<2xf32, #named.dims<A>>) -> ()
    "my.g"(%a) : (tensor<2xf32, #named.dims<A>>) -> ()
    return
  }
}

// -----

!t = tensor<2xf32>
func.func private @f() -> (!t {named.dims = #named.dims<B>})
    attributes {named.schema = "f() -> Tensor<A>"}

func.func @main() {
  // expected-error @below {{result #0 has names from both a schema and 'named.dims'}}
  %0 = call @f() : () -> !t
  return
}

// -----

// A mistake gives one error, and does not hide an independent one.
!t = tensor<2xf32>
func.func private @f(!t) -> !t attributes {named.schema = "f(Tensor<A> x) -> Tensor<B>"}

// expected-note @below {{'C' comes from argument #0 of @main}}
func.func @main(%a: !t {named.dims = #named.dims<C>}, %b: !t) {
  // expected-error @below {{'func.call' op expects 'A', but finds 'C' at position 0 of argument 'x' [C]}}
  // expected-note @below {{the schema declares argument 'x' as Tensor<A>}}
  // expected-note @below {{if 'A' and 'C' are the same dimension}}
  %0 = call @f(%a) : (!t) -> !t
  %1 = named.sum %0 over [B] : !t -> tensor<f32>
  // expected-note @below {{'B' comes from this 'func.call'}}
  %2 = call @f(%b) : (!t) -> !t
  // expected-error @below {{expects 'A', but finds 'B'}}
  // expected-note @below {{the schema declares}}
  // expected-note @below {{if 'A' and 'B' are the same dimension}}
  %3 = call @f(%2) : (!t) -> !t
  return
}
