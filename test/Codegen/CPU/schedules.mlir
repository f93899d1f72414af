// RUN: named-opt %s --named-cpu-select-schedules="remarks vector-bits=256 vector-registers=16 l1-bytes=32768 l2-bytes=524288" -verify-diagnostics | FileCheck %s --check-prefixes=CHECK,AVX2
// RUN: named-opt %s --named-cpu-select-schedules="vector-bits=512 vector-registers=32 l1-bytes=49152 l2-bytes=1048576" | FileCheck %s --check-prefixes=CHECK,AVX512
// RUN: named-opt %s --named-cpu-select-schedules="vector-bits=128 vector-registers=32 l1-bytes=65536 l2-bytes=1048576" | FileCheck %s --check-prefixes=CHECK,NEON
// RUN: not named-opt %s --named-to-cpu=vector-bits=96 2>&1 | FileCheck %s --check-prefix=BITS
// RUN: not named-opt %s --named-to-cpu=l2-bytes=-1 2>&1 | FileCheck %s --check-prefix=CACHE

// BITS: error: vector-bits must be a power of two, but is 96
// CACHE: error: l2-bytes must be from 4096 to 1073741824, but is -1

!m = memref<?x?xf32>

// The sums take 12 of 16 registers or 24 of 32, and the packed block half of L2.
// CHECK-LABEL: @matmul
// CHECK: linalg.fill {{.*}}shared = 2
// AVX2: linalg.matmul {{.*}}fused = true, {{.*}}lanes = 8 : i64, {{.*}}register_rows = 6 : i64, shared = 2 : i64, {{.*}}skinny_rows = 8 {{.*}}tiles = [6, 128, 512], unroll = 2
// AVX512: linalg.matmul {{.*}}fused = true, {{.*}}lanes = 16 : i64, {{.*}}register_rows = 6 : i64, shared = 2 : i64, {{.*}}skinny_rows = 8 {{.*}}tiles = [6, 128, 768], unroll = 4
// NEON: linalg.matmul {{.*}}fused = true, {{.*}}lanes = 4 : i64, {{.*}}register_rows = 6 : i64, shared = 2 : i64, {{.*}}skinny_rows = 8 {{.*}}tiles = [6, 128, 1024], unroll = 4
// CHECK-NEXT: linalg.tanh {{.*}}fused = true
func.func @matmul(%a: !m, %b: !m, %m: index, %n: index) -> !m {
  %zero = arith.constant 0.0 : f32
  %c = memref.alloc(%m, %n) : !m
  linalg.fill ins(%zero : f32) outs(%c : !m)
  linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m)
  linalg.tanh ins(%c : !m) outs(%c : !m)
  return %c : !m
}

// Of 64 rows, 4 are left over, which is worth a micro-kernel. Of 1000 it is not.
// CHECK-LABEL: @last_rows
// CHECK: linalg.matmul {{.*}}last_rows = 4
// CHECK-NOT: last_rows =
func.func @last_rows(%a: memref<64x?xf32>, %tall: memref<1000x?xf32>, %b: !m, %c: !m) {
  linalg.matmul ins(%a, %b : memref<64x?xf32>, !m) outs(%c : !m)
  linalg.matmul ins(%tall, %b : memref<1000x?xf32>, !m) outs(%c : !m)
  return
}

// The second op needs tiles of the matmul that are not finished yet.
// CHECK-LABEL: @epilogue_reads_elsewhere
// CHECK-NOT: fused
func.func @epilogue_reads_elsewhere(%a: !m, %b: !m, %n: index) -> !m {
  %c = memref.alloc(%n, %n) : !m
  %d = memref.alloc(%n, %n) : !m
  linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m)
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (0, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} ins(%c, %c : !m, !m) outs(%d : !m) {
  ^bb0(%x: f32, %first: f32, %out: f32):
    %r = arith.subf %x, %first : f32
    linalg.yield %r : f32
  }
  return %d : !m
}

// The caller's buffers may overlap.
// CHECK-LABEL: @may_alias
// CHECK-NOT: fused
func.func @may_alias(%a: !m, %b: !m, %c: !m, %d: !m) {
  linalg.matmul ins(%a, %b : !m, !m) outs(%c : !m)
  linalg.tanh ins(%c : !m) outs(%d : !m)
  return
}

// CHECK-LABEL: @contiguous_loops_collapse
// CHECK: linalg.exp {{.*}}loops = {{\[}}[0, 1]]
func.func @contiguous_loops_collapse(%x: !m, %y: !m) {
  linalg.exp ins(%x : !m) outs(%y : !m)
  return
}

// CHECK-LABEL: @transpose
// CHECK: linalg.transpose {{.*}}staged = [0], tiles = [128, 64]
func.func @transpose(%x: !m, %y: !m) {
  linalg.transpose ins(%x : !m) outs(%y : !m) permutation = [1, 0]
  return
}

// Passes over the sums take eight streams, a cache line of each at a time.
// CHECK-LABEL: @column_sum
// AVX2: splits = 64 : i64, streams = true, tiles = [8, 4096], unroll = 2
// AVX512: streams = true, tiles = [8, 4096]}
func.func @column_sum(%x: !m, %y: memref<?xf32>) {
  linalg.reduce { arith.addf } ins(%x : !m) outs(%y : memref<?xf32>) dimensions = [0]
  return
}

// The sum takes in the exp, which has the time to fetch later rows. The result
// bypasses the caches once it and its input are 16 times L2.
// CHECK-LABEL: @row
// CHECK: linalg.exp {{.*}}prefetch = 1024
// CHECK: linalg.reduce
// CHECK-SAME: interleaved = true
// AVX2: linalg.generic {{.*}}bypass = 1048576
// AVX512: linalg.generic {{.*}}bypass = 2097152
func.func @row(%x: !m, %m: index, %n: index) -> !m {
  %zero = arith.constant 0.0 : f32
  %powers = memref.alloc(%m, %n) : !m
  %sums = memref.alloc(%m) : memref<?xf32>
  %y = memref.alloc(%m, %n) : !m
  linalg.exp ins(%x : !m) outs(%powers : !m)
  linalg.fill ins(%zero : f32) outs(%sums : memref<?xf32>)
  linalg.reduce { arith.addf } ins(%powers : !m) outs(%sums : memref<?xf32>) dimensions = [1]
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]} ins(%powers, %sums : !m, memref<?xf32>) outs(%y : !m) {
  ^bb0(%power: f32, %sum: f32, %out: f32):
    %r = arith.divf %power, %sum : f32
    linalg.yield %r : f32
  }
  return %y : !m
}

// Vectors lie across short windows, though the taps are contiguous.
// CHECK-LABEL: @short_window
// CHECK: linalg.generic {{.*}}loops = {{\[\[1\], \[0\]\]}}
func.func @short_window(%x: memref<?xf32>, %taps: memref<2xi1>, %y: memref<?xf32>) {
  linalg.generic {indexing_maps = [affine_map<(w, t) -> (2 * w + t)>, affine_map<(w, t) -> (t)>, affine_map<(w, t) -> (w)>], iterator_types = ["parallel", "reduction"]} ins(%x, %taps : memref<?xf32>, memref<2xi1>) outs(%y : memref<?xf32>) {
  ^bb0(%in: f32, %tap: i1, %out: f32):
    %max = arith.maximumf %out, %in : f32
    linalg.yield %max : f32
  }
  return
}

// CHECK-LABEL: @plain_loops
// CHECK-NOT: named.cpu.schedule
func.func @plain_loops(%wide: memref<9xi128>, %x: memref<9xf32>, %total: memref<f32>) {
  // expected-remark @below {{runs as plain loops: an element type has no vector form}}
  linalg.add ins(%wide, %wide : memref<9xi128>, memref<9xi128>) outs(%wide : memref<9xi128>)
  // expected-remark @below {{runs as plain loops: a reduction that must keep its order has no parallel loop}}
  linalg.reduce { arith.subf } ins(%x : memref<9xf32>) outs(%total : memref<f32>) dimensions = [0]
  // expected-remark @below {{runs as plain loops: an indexing map is not linear}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i floordiv 2)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%x : memref<9xf32>) outs(%x : memref<9xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  }
  // expected-remark @below {{runs as plain loops: an op of the body has no vector form}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%x : memref<9xf32>) {
  ^bb0(%out: f32):
    %value = memref.load %total[] : memref<f32>
    linalg.yield %value : f32
  }
  return
}
