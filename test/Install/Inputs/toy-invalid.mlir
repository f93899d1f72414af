!square = tensor<4x4xf32>

// expected-note @below {{'N' comes from argument #0 of @confused}}
func.func @confused(%x: !square {named.dims = #named.dims<N, C>},
                    // expected-note @below {{'C' comes from argument #1 of @confused}}
                    %v: tensor<4xf32> {named.dims = #named.dims<C>}) {
  %n = toy.normalize %x : (!square) -> !square
  // expected-error @below {{'toy.einsum' op matches 'N' at position 0 of operand #0 [N, C] with 'C'}}
  // expected-note @below {{'named.align_to [C, N]' on operand #0 makes the operands fit}}
  %y = toy.einsum "ij,i->ij" %n, %v : (!square, tensor<4xf32>) -> !square
  return
}

// -----

// The first operand has no name to compare the others with.
func.func @sums_over_two_names(%u: tensor<4xf32>,
    // expected-note @below {{'N' comes from argument #1}}
    %v: tensor<4xf32, #named.dims<N>>,
    // expected-note @below {{'C' comes from argument #2}}
    %w: tensor<4xf32, #named.dims<C>>) {
  // expected-warning @below {{sums over}}
  // expected-note @below {{named.rename}}
  %y = toy.einsum "i,i,i->" %u, %v, %w
      : (tensor<4xf32>, tensor<4xf32, #named.dims<N>>, tensor<4xf32, #named.dims<C>>) -> tensor<f32>
  return
}

// -----

!v = tensor<4xf32, #named.dims<N>>

// expected-note @below {{'N' comes from argument #0}}
func.func @only_the_ellipsis_broadcasts(%v: !v, %one: tensor<1xf32>) {
  %a = toy.einsum "...,... -> ..." %v, %one : (!v, tensor<1xf32>) -> !v
  // expected-error @below {{size}}
  %b = toy.einsum "i,i->i" %v, %one : (!v, tensor<1xf32>) -> !v
  return
}

// -----

!v = tensor<4xf32, #named.dims<N>>

// expected-note @below {{defined here with dimensions [N]}}
func.func @bad_equations(%v: !v) {
  // expected-error @below {{has the equation 'i', which needs one '->'}}
  toy.einsum "i" %v : (!v) -> !v
  // expected-error @below {{which is for 2 operands, not 1}}
  toy.einsum "i,i->i" %v : (!v) -> !v
  // expected-error @below {{where 'ii' is not distinct letters and at most one '...'}}
  toy.einsum "i->ii" %v : (!v) -> !v
  // expected-error @below {{where '......' is not distinct letters}}
  toy.einsum "......->..." %v : (!v) -> !v
  // expected-error @below {{where '1' is not distinct letters}}
  toy.einsum "1->1" %v : (!v) -> !v
  // expected-error @below {{where no operand has 'j'}}
  toy.einsum "i->j" %v : (!v) -> !v
  // expected-error @below {{whose result lacks the '...' of an operand}}
  toy.einsum "...->" %v : (!v) -> tensor<f32>
  // expected-error @below {{'ij' needs rank 2}}
  toy.einsum "ij->i" %v : (!v) -> !v
  // expected-error @below {{'...ij' needs rank 2 or more}}
  toy.einsum "...ij->i" %v : (!v) -> !v
  return
}

// -----

// expected-note @below {{'N' comes from argument #1}}
func.func @own_signature(%labels: tensor<4xi32>, %v: tensor<4xf32, #named.dims<N>>) {
  // expected-note @below {{'class' comes from this 'toy.one_hot'}}
  %hot = toy.one_hot %labels : (tensor<4xi32>) -> tensor<4x4xf32>
  // expected-error @below {{matches 'class' at position 1 of operand #0 [*, class] with 'N'}}
  // expected-note @below {{makes the operands fit}}
  %y = named.mul %hot, %v : tensor<4x4xf32>, tensor<4xf32, #named.dims<N>> -> tensor<4x4xf32>
  return
}
