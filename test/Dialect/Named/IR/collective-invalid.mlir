// RUN: named-opt %s -split-input-file -verify-diagnostics

func.func @no_ranks() {
  // expected-error @below {{whose value is positive}}
  named.join program "a" ranks 0
  return
}

// -----

func.func @not_a_size(%n: i32) { // expected-note {{prior use here}}
  // expected-error @below {{'index' vs 'i32'}}
  %start, %length = named.part %n
  return
}

// -----

func.func @combiner(%x: tensor<2xf32>) {
  // expected-error @below {{'sum', 'prod', 'max' or 'min'}}
  %0 = named.all_reduce %x by mean : tensor<2xf32> -> tensor<2xf32>
  return
}

// -----

func.func @element(%x: tensor<2xf32>) {
  // expected-error @below {{same element type}}
  %0 = named.all_reduce %x by sum : tensor<2xf32> -> tensor<2xf64>
  return
}

// -----

func.func @combiner_in_generic_form(%x: tensor<2xf32>) {
  // expected-error @below {{'sum', 'prod', 'max' or 'min'}}
  %0 = "named.all_reduce"(%x) <{by = "mean"}> : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// -----

func.func @two_dims(%x: tensor<2x3xf32>) {
  // expected-error @below {{joins along exactly one dimension}}
  %0 = named.all_gather %x over [0, 1] size 4 : tensor<2x3xf32> -> tensor<4x3xf32>
  return
}

// -----

func.func @negative(%x: tensor<2xf32>) {
  // expected-error @below {{needs a size of 0 or more}}
  %0 = named.all_gather %x over [0] size -2 : tensor<2xf32> -> tensor<?xf32>
  return
}

// -----

func.func @result(%x: tensor<2xf32>) {
  // expected-error @below {{the sizes [4], but its type has [5]}}
  %0 = named.all_gather %x over [0] size 4 : tensor<2xf32> -> tensor<5xf32>
  return
}
