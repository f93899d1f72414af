// RUN: named-opt %s -split-input-file -verify-diagnostics

// expected-error @below {{duplicate name 'N', at positions 0 and 2}}
func.func private @duplicate(tensor<2x2x2xf32, #named.dims<N, *, N>>)

// -----

// expected-error @below {{#named.dims<N> has 1 entry, but the tensor has rank 2}}
func.func private @too_few(tensor<2x2xf32, #named.dims<N>>)

// -----

// expected-error @below {{'a.b' is not a name}}
func.func private @dot(tensor<2xf32, #named.dims<a.b>>)

// -----

// expected-error @below {{expected a name, which is an ASCII identifier without quotes}}
func.func private @quoted(tensor<2xf32, #named.dims<"N">>)

// -----

// expected-error @below {{expected a name}}
func.func private @digit(tensor<2xf32, #named.dims<2d>>)

// -----

// expected-error @below {{'...' is not a name}}
func.func private @ellipsis(tensor<2xf32, #named.dims<...>>)

// -----

// expected-error @below {{the number of elements of the tensor overflows}}
func.func private @overflow(tensor<4294967296x0x4294967296xf32, #named.dims<A, B, C>>)

// -----

// expected-error @below {{argument #0: #named.dims<N> has 1 entry, but the tensor has rank 2}}
func.func private @attribute_rank(tensor<2x2xf32> {named.dims = #named.dims<N>})

// -----

// expected-error @below {{result #0: #named.dims<N, *> contradicts the names in}}
func.func private @attribute_and_type() -> (tensor<2x2xf32, #named.dims<*, N>> {named.dims = #named.dims<N, *>})

// -----

// expected-error @below {{only a ranked tensor has names}}
func.func private @not_a_tensor(f32 {named.dims = #named.dims<>})

// -----

// expected-error @below {{expected #named.dims<...>, but got "N"}}
func.func private @not_dims(tensor<2xf32> {named.dims = "N"})

// -----

// expected-error @below {{did you mean 'named.dims'?}}
func.func private @misspelt(tensor<2xf32> {named.dim = #named.dims<N>})

// -----

func.func @on_an_op() {
  // expected-error @below {{'named.dims', which is for the arguments and results of functions}}
  %0 = tensor.empty() {named.dims = #named.dims<N>} : tensor<2xf32>
  return
}
