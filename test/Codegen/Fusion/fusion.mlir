// RUN: named-opt %s --named-to-cpu --mlir-print-local-scope -split-input-file \
// RUN:   --mlir-print-ir-after=named-assign-destinations -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=linalg.generic --implicit-check-not=linalg.transpose

!t = tensor<8x16xf32>

// A value with several readers is computed once, in their loop.
// CHECK-LABEL: @diamond
// CHECK: linalg.generic {{.*}} ins(%arg0, %arg1 :
// CHECK: arith.addf
// CHECK-NEXT: math.exp
// CHECK-NEXT: math.tanh
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: linalg.yield
func.func @diamond(%x: !t, %y: !t) -> !t {
  %s = arith.addf %x, %y : !t
  %a = math.exp %s : !t
  %b = math.tanh %s : !t
  %r = arith.mulf %a, %b : !t
  return %r : !t
}

// -----

// The broadcast folds away, but exp is not computed again for each row.
// CHECK-LABEL: @no_recomputation
// CHECK: %[[EXP:.*]] = linalg.generic {{.*}} iterator_types = ["parallel"]}
// CHECK: math.exp
// CHECK: linalg.generic {{.*}} affine_map<(d0, d1) -> (d1)>{{.*}} ins(%arg0, %[[EXP]] :
func.func @no_recomputation(%x: tensor<8x16xf32>, %b: tensor<16xf32>) -> tensor<8x16xf32> {
  %e = math.exp %b : tensor<16xf32>
  %out = tensor.empty() : tensor<8x16xf32>
  %wide = linalg.broadcast ins(%e : tensor<16xf32>) outs(%out : tensor<8x16xf32>) dimensions = [0]
  %r = linalg.add ins(%x, %wide : tensor<8x16xf32>, tensor<8x16xf32>) outs(%out : tensor<8x16xf32>) -> tensor<8x16xf32>
  return %r : tensor<8x16xf32>
}

// -----

!t = tensor<8x8xf32>

// A value that is read at two places stays in memory, and is not overwritten.
// CHECK-LABEL: @read_at_two_places
// CHECK: %[[EXP:.*]] = linalg.generic
// CHECK: %[[OUT:.*]] = tensor.empty
// CHECK: linalg.generic {{.*}} affine_map<(d0, d1) -> (d1, d0)>{{.*}} ins(%[[EXP]], %[[EXP]] : {{.*}} outs(%[[OUT]] :
func.func @read_at_two_places(%x: !t) -> !t {
  %out = tensor.empty() : !t
  %e = linalg.exp ins(%x : !t) outs(%out : !t) -> !t
  %t = linalg.transpose ins(%e : !t) outs(%out : !t) permutation = [1, 0]
  %r = linalg.add ins(%e, %t : !t, !t) outs(%out : !t) -> !t
  return %r : !t
}

// -----

!t = tensor<8x8xf32>

// A matmul reads through a transpose, and its epilogue works in place.
// CHECK-LABEL: @matmul
// CHECK: linalg.fill
// CHECK: %[[C:.*]] = linalg.generic {{.*}} affine_map<(d0, d1, d2) -> (d1, d2)>{{.*}} ins(%arg0, %arg1 :
// CHECK: linalg.generic {{.*}} outs(%[[C]] :
func.func @matmul(%a: !t, %b: !t) -> !t {
  %zero = arith.constant 0.0 : f32
  %out = tensor.empty() : !t
  %init = linalg.fill ins(%zero : f32) outs(%out : !t) -> !t
  %bt = linalg.transpose ins(%b : !t) outs(%out : !t) permutation = [1, 0]
  %c = linalg.matmul ins(%a, %bt : !t, !t) outs(%init : !t) -> !t
  %r = linalg.tanh ins(%c : !t) outs(%out : !t) -> !t
  return %r : !t
}

// -----

// CHECK-LABEL: @across_reshapes
// CHECK: linalg.generic
// CHECK: math.exp
// CHECK-NEXT: math.tanh
// CHECK-NEXT: math.absf
func.func @across_reshapes(%x: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %a = math.exp %x : tensor<4x6xf32>
  %flat = tensor.collapse_shape %a [[0, 1]] : tensor<4x6xf32> into tensor<24xf32>
  %out = tensor.empty() : tensor<24xf32>
  %b = linalg.tanh ins(%flat : tensor<24xf32>) outs(%out : tensor<24xf32>) -> tensor<24xf32>
  %back = tensor.expand_shape %b [[0, 1]] output_shape [4, 6] : tensor<24xf32> into tensor<4x6xf32>
  %last = tensor.empty() : tensor<4x6xf32>
  %c = linalg.abs ins(%back : tensor<4x6xf32>) outs(%last : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %c : tensor<4x6xf32>
}

// -----

// Only the fill says how long the reduction is, so it has to stay.
// CHECK-LABEL: @loop_keeps_its_size
// CHECK: %[[TERMS:.*]] = linalg.fill {{.*}} -> tensor<?xf32>
// CHECK: linalg.generic {{.*}} ins(%[[TERMS]] :
func.func @loop_keeps_its_size(%n: index, %x: f32, %start: tensor<f32>) -> tensor<f32> {
  %out = tensor.empty(%n) : tensor<?xf32>
  %terms = linalg.fill ins(%x : f32) outs(%out : tensor<?xf32>) -> tensor<?xf32>
  %r = linalg.reduce { arith.addf } ins(%terms : tensor<?xf32>) outs(%start : tensor<f32>) dimensions = [0]
  return %r : tensor<f32>
}
