// DEFINE: %{target} = vector-bits=256 vector-registers=16 l1-bytes=32768 l2-bytes=524288
// RUN: named-opt %s -split-input-file --named-to-cpu="%{target}" \
// RUN:   --mlir-print-ir-after=named-cpu-approximate-math -o /dev/null 2>&1 \
// RUN: | sed "1d; s|// IR Dump.*||" | named-opt -split-input-file --canonicalize \
// RUN: | FileCheck %s --implicit-check-not="{{ }}linalg." --implicit-check-not="memref.alloc(" \
// RUN:     --implicit-check-not=scf.parallel --implicit-check-not=func.func --implicit-check-not=vector.gather
// RUN: named-opt %s -split-input-file --named-to-cpu="%{target}" | FileCheck %s --check-prefix=LLVM

!m = tensor<?x?xf32>

// One kernel fills, multiplies and activates, into the one buffer. It is called
// directly when it is not worth a second thread.
// CHECK-LABEL: func.func @dense
// CHECK: memref.alloc(
// CHECK: scf.if
// CHECK: call @matmul_kernel
// CHECK: scf.parallel
// CHECK-NEXT: call @matmul_kernel
// CHECK: func.func private @matmul_kernel
// CHECK: memref.alloca() {{.*}} : memref<65536xf32>
// CHECK: call @tiles
// CHECK: math.absf {{.*}} : vector<32xf32>
// CHECK: func.func private @tiles
// CHECK-COUNT-6: vector.fma {{.*}} : vector<16xf32>
// CHECK-NEXT: scf.yield
// LLVM-LABEL: llvm.func @dense_named_entry
// LLVM: omp.parallel
// LLVM: llvm.intr.fmuladd({{.*}} -> vector<16xf32>
func.func @dense(%a: !m, %b: !m, %m: index, %n: index) -> !m {
  %zero = arith.constant 0.0 : f32
  %out = tensor.empty(%m, %n) : !m
  %init = linalg.fill ins(%zero : f32) outs(%out : !m) -> !m
  %c = linalg.matmul ins(%a, %b : !m, !m) outs(%init : !m) -> !m
  %r = math.absf %c : !m
  return %r : !m
}

// -----

// A unit dim does not make a matmul scalar, and a small one has no threads.
// CHECK-LABEL: func.func @vector_times_matrix
// CHECK: memref.alloc(
// CHECK: func.func private
// CHECK: vector.fma {{.*}} : vector<16xf32>
// LLVM-LABEL: llvm.func @vector_times_matrix_named_entry
// LLVM-NOT: omp.
func.func @vector_times_matrix(%a: tensor<1x64xf32>, %b: tensor<64x64xf32>, %c: tensor<1x64xf32>) -> tensor<1x64xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<1x64xf32>, tensor<64x64xf32>) outs(%c : tensor<1x64xf32>) -> tensor<1x64xf32>
  return %r : tensor<1x64xf32>
}

// -----

!t = tensor<16x64xf32>

// One loop, with no mask since the size is whole vectors, and no FMA since each
// op rounds as it is written.
// CHECK-LABEL: func.func @chain
// CHECK: memref.alloc(
// CHECK: func.func private @pointwise_kernel
// CHECK: scf.for
// CHECK-NOT: scf.for
// CHECK: arith.mulf {{.*}} : vector<32xf32>
// CHECK-NEXT: arith.addf
// CHECK-NEXT: math.sqrt
// CHECK-NEXT: vector.store
// CHECK-NOT: {{scf.for|masked}}
// CHECK: return
// LLVM-LABEL: llvm.func @chain_named_entry
func.func @chain(%x: !t, %y: !t) -> !t {
  %p = arith.mulf %x, %y : !t
  %s = arith.addf %p, %x : !t
  %r = math.sqrt %s : !t
  return %r : !t
}

// -----

!m = tensor<?x?xf32>
!v = tensor<?xf32>

// The squares and the row's maximum are temporaries. They shrink to a row for
// each thread, allocated before the threads start, and to one stack slot.
// CHECK-LABEL: func.func @rows
// CHECK: memref.alloc({{.*}} : memref<?xf32>
// CHECK: memref.alloc({{.*}} : memref<?xf32>
// CHECK: scf.parallel
// CHECK: memref.dealloc
// CHECK: func.func private @row_kernel
// CHECK: memref.alloca() {{.*}} : memref<1xf32>
// CHECK: arith.maximumf {{.*}} : vector<32xf32>
// CHECK: arith.subf {{.*}} : vector<32xf32>
func.func @rows(%x: !m, %rows: index) -> !v {
  %zero = arith.constant 0.0 : f32
  %out = tensor.empty(%rows) : !v
  %init = linalg.fill ins(%zero : f32) outs(%out : !v) -> !v
  %squares = arith.mulf %x, %x : !m
  %top = linalg.reduce { arith.maximumf } ins(%squares : !m) outs(%init : !v) dimensions = [1]
  %wide = linalg.broadcast ins(%top : !v) outs(%x : !m) dimensions = [1]
  %gaps = arith.subf %wide, %squares : !m
  %r = linalg.reduce { arith.addf } ins(%gaps : !m) outs(%init : !v) dimensions = [1]
  return %r : !v
}

// -----

// Each 8x8 square is transposed in registers.
// CHECK-LABEL: func.func @transpose
// CHECK: memref.alloc(
// CHECK: func.func private @pointwise_kernel
// CHECK-COUNT-24: vector.shuffle {{.*}} : vector<8xf32>
func.func @transpose(%x: tensor<128x192xf32>) -> tensor<192x128xf32> {
  %out = tensor.empty() : tensor<192x128xf32>
  %r = linalg.transpose ins(%x : tensor<128x192xf32>) outs(%out : tensor<192x128xf32>) permutation = [1, 0]
  return %r : tensor<192x128xf32>
}

// -----

// Booleans are bytes in memory.
// CHECK-LABEL: func.func @booleans
// CHECK: memref.alloc(
// CHECK: func.func private @pointwise_kernel
// CHECK: vector.load {{.*}} : memref<?xi8>, vector<32xi8>
// CHECK: vector.maskedstore {{.*}} : memref<?xi8>, vector<8xi1>, vector<8xi8>
func.func @booleans(%x: tensor<35xi1>, %y: tensor<35xi1>) -> tensor<35xi1> {
  %r = arith.andi %x, %y : tensor<35xi1>
  return %r : tensor<35xi1>
}

// -----

// A scan gets threads only when it is long enough.
// CHECK-LABEL: func.func @scan
// CHECK: scf.if
// CHECK-NOT: scf.forall
// CHECK: memref.store
// CHECK: else
// CHECK-NEXT: scf.forall
func.func @scan(%x: memref<?x?xf32>, %rows: index, %columns: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  scf.forall (%i) in (%rows) {
    scf.for %j = %c0 to %columns step %c1 iter_args(%total = %zero) -> f32 {
      %term = memref.load %x[%i, %j] : memref<?x?xf32>
      %next = arith.addf %total, %term : f32
      memref.store %next, %x[%i, %j] : memref<?x?xf32>
      scf.yield %next : f32
    }
  }
  return
}
