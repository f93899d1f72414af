// Functions whose dialect is not loaded, such as IREE's.
// RUN: named-opt %s --named-verify -allow-unregistered-dialect -split-input-file -verify-diagnostics

!t = tensor<4xf32>
"util.func"() <{sym_name = "arguments", function_type = (!t, !t) -> (),
    arg_attrs = [{named.dims = #named.dims<A>}, {named.dims = #named.dims<B>}]}> ({
// expected-note @below {{'A' comes from argument #0 of @arguments}}
// expected-note @below {{'B' comes from argument #1 of @arguments}}
^bb0(%x: !t, %y: !t):
  %s = named.sum %x over [A] : !t -> tensor<f32>
  // expected-error @below {{matches 'A'}}
  %z = arith.addf %x, %y : !t
  "util.return"() : () -> ()
}) : () -> ()

// -----

// Older IR has no properties.
!t = tensor<4xf32>
"util.func"() ({
// expected-note @below {{'A' comes from argument #0 of @result}}
^bb0(%x: !t):
  // expected-error @below {{cannot return result #0: 'A'}}
  // expected-note @below {{'B' is declared for this 'util.return'}}
  "util.return"(%x) : (!t) -> ()
}) {sym_name = "result", function_type = (!t) -> !t,
    arg_attrs = [{named.dims = #named.dims<A>}], res_attrs = [{named.dims = #named.dims<B>}]} : () -> ()

// -----

!t = tensor<4xf32>
"util.func"() <{sym_name = "same", function_type = (!t) -> !t}> ({
^bb0(%x: !t):
  "util.return"(%x) : (!t) -> ()
}) : () -> ()
// expected-note @below {{'A' comes from argument #0 of @each_call_has_its_names}}
// expected-note @below {{'B' comes from argument #1 of @each_call_has_its_names}}
func.func @each_call_has_its_names(%a: !t {named.dims = #named.dims<A>}, %b: !t {named.dims = #named.dims<B>}) {
  %x = "util.call"(%a) <{callee = @same}> : (!t) -> !t
  %y = "util.call"(%b) <{callee = @same}> : (!t) -> !t
  %right = arith.addf %y, %b : !t
  // expected-error @below {{matches 'A'}}
  %wrong = arith.addf %x, %y : !t
  return
}

// -----

!t = tensor<4xf32>
"util.func"() <{sym_name = "give", function_type = () -> !t, res_attrs = [{named.dims = #named.dims<A>}]}> ({}) : () -> ()
"util.func"() <{sym_name = "take", function_type = (!t) -> (), arg_attrs = [{named.dims = #named.dims<B>}]}> ({}) : () -> ()
func.func @only_declarations_have_names() {
  // expected-note @below {{'A' comes from this 'util.call'}}
  %x = "util.call"() <{callee = @give}> : () -> !t
  // expected-error @below {{cannot pass argument #0 of @take: 'A'}}
  // expected-note @below {{'B' is declared for this 'util.call'}}
  "util.call"(%x) <{callee = @take}> : (!t) -> ()
  return
}

// -----

!t = tensor<4xf32>
"util.func"() <{sym_name = "recursive", function_type = (!t) -> !t, arg_attrs = [{named.dims = #named.dims<A>}]}> ({
^bb0(%x: !t):
  %y = "util.call"(%x) <{callee = @recursive}> : (!t) -> !t
  %z = "util.call"(%y) <{callee = @missing}> : (!t) -> !t
  "util.return"(%z) : (!t) -> ()
}) : () -> ()

// -----

// expected-error @below {{argument #0: only a ranked tensor has names, not '!torch.vtensor<[4],f32>'}}
// expected-note @below {{nothing would read these names}}
"util.func"() <{sym_name = "torch", function_type = (!torch.vtensor<[4],f32>) -> (), arg_attrs = [{named.dims = #named.dims<A>}]}> ({}) : () -> ()

// -----

// expected-error @below {{result #0: #named.dims<A, B> has 2 entries, but the tensor has rank 1}}
"util.func"() <{sym_name = "rank", function_type = () -> tensor<4xf32>, res_attrs = [{named.dims = #named.dims<A, B>}]}> ({}) : () -> ()

// -----

// expected-error @below {{argument #1: has names, but no entry in '(tensor<4xf32>) -> ()'}}
"util.func"() <{sym_name = "count", function_type = (tensor<4xf32>) -> (), arg_attrs = [{}, {named.dims = #named.dims<A>}]}> ({}) : () -> ()

// -----

// expected-error @below {{argument #0: has names in 'named.dim', where nothing would read them; did you mean 'named.dims'?}}
"util.func"() <{sym_name = "misspelt", function_type = (tensor<4xf32>) -> (), arg_attrs = [{named.dim = #named.dims<A>}]}> ({}) : () -> ()

// -----

// expected-error @below {{argument #0: nothing would read these names; a function needs one region, and a 'function_type' with the types of that region's arguments}}
"my.func"() <{sym_name = "no_type", arg_attrs = [{named.dims = #named.dims<A>}]}> ({
^bb0(%x: tensor<4xf32>):
  "my.return"() : () -> ()
}) : () -> ()

// -----

// expected-error @below {{result #0: nothing would read these names; the function must end in an op whose operands are its results}}
"my.func"() <{sym_name = "no_return", function_type = () -> tensor<4xf32>, res_attrs = [{named.dims = #named.dims<A>}]}> ({
  "my.return"() : () -> ()
}) : () -> ()

// -----

%outside = tensor.empty() : tensor<4xf32>
// expected-error @below {{result #0: nothing would read these names; the function must not lie in another, nor use values from outside}}
"my.func"() <{sym_name = "not_isolated", function_type = () -> tensor<4xf32>, res_attrs = [{named.dims = #named.dims<A>}]}> ({
  "my.return"(%outside) : (tensor<4xf32>) -> ()
}) : () -> ()

// -----

!t = tensor<4xf32>
func.func @outer() {
  "my.func"() <{sym_name = "arguments_are_read", function_type = (!t) -> (), arg_attrs = [{named.dims = #named.dims<A>}]}> ({
  ^bb0(%x: !t):
    %s = named.sum %x over [A] : !t -> tensor<f32>
    "my.return"() : () -> ()
  }) : () -> ()
  // expected-error @below {{result #0: nothing would read these names; the function must not lie in another, nor use values from outside}}
  "my.func"() <{sym_name = "results_are_not", function_type = (!t) -> !t, res_attrs = [{named.dims = #named.dims<A>}]}> ({
  ^bb0(%x: !t):
    "my.return"(%x) : (!t) -> ()
  }) : () -> ()
  return
}

// -----

!t = tensor<4xf32>
func.func @results_of_a_call() -> !t {
  // expected-error @below {{result #0: nothing would read these names; put them on the function that is called, or in a 'named.dims' on the op that defines the value}}
  %x = "util.call"() <{callee = @results_of_a_call, res_attrs = [{named.dims = #named.dims<A>}]}> : () -> !t
  return %x : !t
}
