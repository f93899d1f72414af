// RUN: named-opt %s --named-verify=fatal-warnings -o /dev/null
// RUN: named-opt %s --named-verify=independent=B -o /dev/null 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: not named-opt %s --named-verify=independent=batch 2>&1 | FileCheck %s --check-prefix=ABSENT

// ABSENT: error: {{.*}}'batch'

!v = tensor<4xf32>
!t = tensor<4x4xf32>
!x = tensor<4x4xf32, #named.dims<B, C>>

func.func @loss(%x: !x) -> tensor<f32> {
  %0 = named.softmax %x over [C] : !x -> !t
  %1 = named.sum %0 over [B] : !t -> !v
  %2 = named.mean %1 over [C] : !v -> tensor<f32>
  return %2 : tensor<f32>
}

func.func @centred(%x: !x) -> !t {
  // CHECK: :[[#@LINE+1]]:{{.*}} warning: {{.*}} reduces 'B', which is independent [independent]
  %0 = named.mean %x over [B] : !x -> !v
  %1 = named.sub %x, %0 : !x, !v -> !t
  return %1 : !t
}

func.func @normalised(%x: !x) -> !t {
  // CHECK: :[[#@LINE+1]]:{{.*}} warning: {{.*}} mixes the points of 'B'
  %0 = named.softmax %x over [B] : !x -> !t
  return %0 : !t
}

func.func @merged(%x: !x) -> tensor<16xf32> {
  %0 = named.flatten %x [B, C] into F : !x -> tensor<16xf32>
  // CHECK: :[[#@LINE+1]]:{{.*}} warning: {{.*}} mixes the points of 'F', and 'B' is independent
  %1 = named.cumsum %0 over [F] : tensor<16xf32>
  return %1 : tensor<16xf32>
}

func.func @window(%x: !x) -> tensor<2x4xf32> {
  // CHECK: :[[#@LINE+1]]:{{.*}} warning: {{.*}} slides a window along 'B'
  %0 = named.max_pool %x over [B] window [2] : !x -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

func.func @pairs(%x: !t {named.dims = #named.dims<B, C>}) -> !t {
  %zeros = arith.constant dense<0.0> : !t
  %0 = linalg.transpose ins(%x : !t) outs(%zeros : !t) permutation = [1, 0]
  // CHECK: :[[#@LINE+1]]:{{.*}} warning: {{.*}} pairs up the points of 'B'{{.*}} [B, B]
  %1 = linalg.matmul ins(%x, %0 : !t, !t) outs(%zeros : !t) -> !t
  return %1 : !t
}

func.func @map(%x: !t {named.dims = #named.dims<B, C>}, %zero: index, %n: index, %one: index) -> !t {
  %empty = tensor.empty() : !t
  %0 = scf.for %i = %zero to %n step %one iter_args(%all = %empty) -> !t {
    %row = tensor.extract_slice %x[%i, 0] [1, 4] [1, 1] : !t to !v
    %y = math.exp %row : !v
    %next = tensor.insert_slice %y into %all[%i, 0] [1, 4] [1, 1] : !v into !t
    scf.yield %next : !t
  }
  return %0 : !t
}

func.func @scan(%x: !t {named.dims = #named.dims<B, C>}, %zero: index, %n: index, %one: index) -> !v {
  %zeros = arith.constant dense<0.0> : !v
  %0 = scf.for %i = %zero to %n step %one iter_args(%state = %zeros) -> !v {
    // CHECK: :[[#@LINE+1]]:{{.*}} warning: {{.*}} steps, in a loop with a state, along 'B'
    %row = tensor.extract_slice %x[%i, 0] [1, 4] [1, 1] : !t to !v
    %next = arith.addf %state, %row : !v
    scf.yield %next : !v
  }
  return %0 : !v
}
