// RUN: named-opt %s --split-input-file --verify-diagnostics > %t.text
// RUN: FileCheck %s < %t.text
// RUN: named-opt %t.text --emit-bytecode | named-opt | FileCheck %s
// RUN: named-opt %t.text --named-erase | FileCheck %s --check-prefix=ERASED

!part = tensor<2x?xf32, #named.dims<N, C>>
!whole = tensor<2x5xf32, #named.dims<N, C>>

func.func @forms(%x: !part, %n: index) {
  // CHECK: named.join program "a"{{$}}
  named.join program "a"
  // CHECK: named.join %arg1, %arg1 program "b" ranks 2
  named.join %n, %n program "b" ranks 2
  // CHECK: named.join %arg1, %[[HALF:.*]] program "c" : index, f32
  %half = arith.constant 0.5 : f32
  named.join %n, %half program "c" : index, f32
  // CHECK: %start, %length = named.part %arg1
  %start, %length = named.part %n
  // CHECK: named.all_reduce %arg0 by max :
  %0 = named.all_reduce %x by max : !part -> !part
  // CHECK: named.all_gather %arg0 over [C] size 5 :
  // ERASED: named.all_gather %arg0 over [1] size 5 :
  %1 = named.all_gather %x over [C] size 5 : !part -> !whole
  // CHECK: named.all_gather %arg0, %arg1 over [-1] size ? :
  %2 = named.all_gather %x, %n over [-1] size ? : !part, index -> !part
  return
}

// -----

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
