// RUN: named-opt %s -allow-unregistered-dialect -split-input-file -verify-diagnostics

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
// expected-note @below {{nothing would read these names; put them on the program once it uses builtin tensors}}
func.func private @not_a_tensor(f32 {named.dims = #named.dims<>})

// -----

// expected-error @below {{expected #named.dims<...>, but got "N"}}
func.func private @not_dims(tensor<2xf32> {named.dims = "N"})

// -----

// expected-error @below {{did you mean 'named.dims'?}}
func.func private @misspelt(tensor<2xf32> {named.dim = #named.dims<N>})

// -----

// expected-error @below {{argument #0: only a ranked tensor has names, not '!torch.vtensor<[4],f32>'}}
// expected-note @below {{as in linalg, TOSA or StableHLO}}
func.func private @torch_argument(!torch.vtensor<[4],f32> {named.dims = #named.dims<N>})

// -----

// expected-error @below {{result #0: only a ranked tensor has names, not '!torch.vtensor<[4],f32>'}}
// expected-note @below {{nothing would read these names}}
%torch = "torch.vtensor.literal"() {named.dims = #named.dims<N>} : () -> !torch.vtensor<[4],f32>

// -----

// expected-error @below {{result #0: only a ranked tensor has names, not 'memref<2xf32>'}}
// expected-note @below {{nothing would read these names}}
%buffer = memref.alloc() {named.dims = #named.dims<N>} : memref<2xf32>

// -----

// expected-error @below {{result #0: only a ranked tensor has names, not 'tensor<*xf32>'}}
// expected-note @below {{of known rank}}
%unranked = "my.op"() {named.dims = #named.dims<N>} : () -> tensor<*xf32>

// -----

// expected-error @below {{result #0: #named.dims<N, C> has 2 entries, but the tensor has rank 1}}
%rank = named.zeros {named.dims = #named.dims<N, C>} : tensor<2xf32>

// -----

// expected-error @below {{result #0: #named.dims<C> contradicts the names in}}
%type = tensor.empty() {named.dims = #named.dims<C>} : tensor<2xf32, #named.dims<N>>

// -----

// expected-error @below {{result #0: expected #named.dims<...>, but got unit}}
%no_value = tensor.empty() {named.dims} : tensor<2xf32>

// -----

// expected-error @below {{needs one entry in 'named.dims' for each result, so 2, but has 1; write an array, with 'unit'}}
%too_few:2 = "my.op"() {named.dims = #named.dims<N>} : () -> (tensor<2xf32>, tensor<2xf32>)

// -----

// expected-error @below {{for each result, so 1, but has 2}}
%too_many = tensor.empty() {named.dims = [#named.dims<N>, unit]} : tensor<2xf32>

// -----

// expected-error @below {{result #1: expected #named.dims<...>, but got "N"}}
%entry:2 = "my.op"() {named.dims = [unit, "N"]} : () -> (tensor<2xf32>, tensor<2xf32>)

// -----

// expected-error @below {{has the unknown attribute "named.dim"; did you mean 'named.dims'?}}
%misspelt = tensor.empty() {named.dim = ["N"]} : tensor<2xf32>

// -----

func.func @no_result(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @below {{'named.dims', which is for the arguments and results of functions, the results of ops, and globals}}
  return {named.dims = #named.dims<N>} %x : tensor<2xf32>
}

// -----

// expected-error @below {{which is for the arguments and results of functions}}
func.func private @function_itself(tensor<2xf32>) attributes {named.dims = #named.dims<N>}

// -----

// expected-error @below {{globals with a 'sym_name' and a 'type'}}
"my.mesh"() <{sym_name = "no_type"}> {named.dims = #named.dims<N>} : () -> ()

// -----

// expected-error @below {{as a global: #named.dims<N> has 1 entry, but the tensor has rank 2}}
ml_program.global private mutable @rank : tensor<2x2xf32> {named.dims = #named.dims<N>}

// -----

// expected-error @below {{as a global: #named.dims<C> contradicts the names in}}
"util.global"() <{sym_name = "type", type = tensor<2xf32, #named.dims<N>>}> {named.dims = #named.dims<C>} : () -> ()

// -----

// expected-error @below {{as a global: only a ranked tensor has names, not 'memref<2xf32>'}}
// expected-note @below {{nothing would read these names}}
memref.global "private" @buffer : memref<2xf32> {named.dims = #named.dims<N>}

// -----

// expected-note @below {{'N' comes from argument #0}}
func.func @rule_gives_others(%x: tensor<2xf32, #named.dims<N>>) {
  // expected-error @below {{gives 'N' at position 0 of result #0 [N], but}}
  // expected-note @below {{only 'named.rename' changes or drops a name}}
  %y = named.exp %x {named.dims = #named.dims<C>} : tensor<2xf32, #named.dims<N>> -> tensor<2xf32>
  return
}

// -----

// The sizes differ too, but the names make the better message.
func.func @names_in_the_verifier() {
  // expected-note @below {{'N' comes from this 'tensor.empty'}}
  %x = tensor.empty() {named.dims = #named.dims<N>} : tensor<2xf32>
  // expected-note @below {{'C' comes from this 'named.zeros'}}
  %y = named.zeros {named.dims = #named.dims<C>} : tensor<3xf32>
  // expected-error @below {{'N' at position 0 of operand #0 [N]}}
  %z = named.add %x, %y : tensor<2xf32>, tensor<3xf32> -> tensor<2xf32>
  return
}
