// RUN: split-file %s %t
// RUN: named-opt %t/valid.mlir --named-verify="strict independent=N" --named-infer | FileCheck %s --check-prefix=INFER
// RUN: named-opt %t/valid.mlir --emit-bytecode | named-opt --named-erase | FileCheck %s --check-prefix=ERASE
// RUN: not named-opt %t/valid.mlir --named-verify="independent=T fatal-warnings" 2>&1 | FileCheck %s --check-prefix=MIXES
// RUN: named-opt %t/invalid.mlir --split-input-file --named-verify --verify-diagnostics=only-expected

// MIXES: valid.mlir:{{.*}} 'named.scan' {{.*}}'T'{{.*}}[independent]

//--- valid.mlir
// The function is cloned for the caller that has 'T' first.
// ERASE: func.func private @sums(
// ERASE: named.scan over * at [1] reverse
// ERASE: func.func private @sums_1(
// ERASE: named.scan over * at [0] reverse
func.func private @sums(%xs: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %zero = named.zeros : tensor<4xf32>
  %r:2 = named.scan over T reverse carry(%zero : tensor<4xf32>)
      inputs(%xs : tensor<4x4xf32>) -> tensor<4xf32>, tensor<4x4xf32> {
  ^bb0(%t: index, %sum: tensor<4xf32>, %x: tensor<4xf32>):
    %next = named.add %sum, %x : tensor<4xf32>
    named.yield %next, %next : tensor<4xf32>, tensor<4xf32>
  }
  return %r#1 : tensor<4x4xf32>
}

func.func @both(%a: tensor<4x4xf32> {named.dims = #named.dims<N, T>},
                %b: tensor<4x4xf32> {named.dims = #named.dims<T, N>}) -> tensor<4x4xf32> {
  %x = func.call @sums(%a) : (tensor<4x4xf32>) -> tensor<4x4xf32>
  %y = func.call @sums(%b) : (tensor<4x4xf32>) -> tensor<4x4xf32>
  %z = named.add %x, %y : tensor<4x4xf32>
  return %z : tensor<4x4xf32>
}

// INFER-LABEL: func.func @inferred
// INFER: -> tensor<2xf32, #named.dims<N>>, tensor<?x2xf32, #named.dims<S, N>> {
// INFER-NEXT: ^bb0(%{{.*}}: index, %{{.*}}: tensor<2xf32, #named.dims<N>>, %{{.*}}: tensor<2xf32, #named.dims<N>>)
func.func @inferred(%xs: tensor<2x?xf32, #named.dims<N, S>>) -> tensor<?x2xf32> {
  %zero = named.zeros : tensor<2xf32>
  %r:2 = named.scan over S carry(%zero : tensor<2xf32>)
      inputs(%xs : tensor<2x?xf32, #named.dims<N, S>>) -> tensor<2xf32>, tensor<?x2xf32> {
  ^bb0(%t: index, %last: tensor<2xf32>, %x: tensor<2xf32>):
    named.yield %x, %last : tensor<2xf32>, tensor<2xf32>
  }
  return %r#1 : tensor<?x2xf32>
}

//--- invalid.mlir
func.func @other_names(%h: tensor<2x2xf32, #named.dims<A, B>>, %n: index) {
  // expected-error @below {{carries a value whose names do not settle: 'B' at position 0 of [B, A] clashes with 'A'}}
  %r = named.scan over T length %n carry(%h : tensor<2x2xf32, #named.dims<A, B>>) -> tensor<2x2xf32> {
  ^bb0(%t: index, %c: tensor<2x2xf32>):
    %turned = named.transpose %c [0, 1] : tensor<2x2xf32>
    // expected-note @below {{passed on here}}
    named.yield %turned : tensor<2x2xf32>
  }
  return
}

// -----

func.func @no_such_dim(%xs: tensor<4xf32> {named.dims = #named.dims<S>}) {
  // expected-error @below {{has no dimension 'T'}}
  named.scan over T inputs(%xs : tensor<4xf32>) {
  ^bb0(%t: index, %x: tensor<f32>):
    named.yield
  }
  return
}

// -----

func.func @point_of_another_dim(%xs: tensor<4x2xf32> {named.dims = #named.dims<T, C>}) {
  // expected-error @below {{along 'T' as 'tensor<4xf32>'}}
  named.scan over T inputs(%xs : tensor<4x2xf32>) {
  ^bb0(%t: index, %x: tensor<4xf32>):
    named.yield
  }
  return
}

// -----

func.func @point_names(%xs: tensor<4x2xf32, #named.dims<T, C>>) {
  // expected-error @below {{takes a point under other names}}
  named.scan over T inputs(%xs : tensor<4x2xf32, #named.dims<T, C>>) {
  ^bb0(%t: index, %x: tensor<2xf32, #named.dims<D>>):
    named.yield
  }
  return
}

// -----

func.func @stack_names(%xs: tensor<2x2xf32, #named.dims<T, C>>) {
  // expected-error @below {{stacks an output under other names}}
  %r = named.scan over T inputs(%xs : tensor<2x2xf32, #named.dims<T, C>>) -> tensor<2x2xf32, #named.dims<C, T>> {
  ^bb0(%t: index, %x: tensor<2xf32>):
    named.yield %x : tensor<2xf32>
  }
  return
}
