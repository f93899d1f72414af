// RUN: named-opt %s --named-cpu-emit-kernels -split-input-file -verify-diagnostics

func.func @not_a_dictionary(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  // expected-error @below {{expected a dictionary}}
  linalg.exp {named.cpu.schedule = 1}
      ins(%x : memref<?x?xf32>) outs(%y : memref<?x?xf32>)
  return
}

// -----

func.func @unknown_field(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  // expected-error @below {{unknown or malformed field "speed"}}
  linalg.exp {named.cpu.schedule = {loops = [[0, 1]], tiles = [8], speed = 1}}
      ins(%x : memref<?x?xf32>) outs(%y : memref<?x?xf32>)
  return
}

// -----

func.func @negative_field(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  // expected-error @below {{unknown or malformed field "tiles"}}
  linalg.exp {named.cpu.schedule = {loops = [[0, 1]], tiles = [-8]}}
      ins(%x : memref<?x?xf32>) outs(%y : memref<?x?xf32>)
  return
}

// -----

func.func @missing_tile(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  // expected-error @below {{each of 'loops' needs a tile}}
  linalg.exp {named.cpu.schedule = {loops = [[0], [1]], tiles = [8]}}
      ins(%x : memref<?x?xf32>) outs(%y : memref<?x?xf32>)
  return
}

// -----

func.func @odd_lanes(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  // expected-error @below {{'lanes' and 'unroll' must be powers of two}}
  linalg.exp {named.cpu.schedule = {loops = [[0, 1]], tiles = [8], lanes = 6}}
      ins(%x : memref<?x?xf32>) outs(%y : memref<?x?xf32>)
  return
}

// -----

func.func @repeated_loop(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  // expected-error @below {{'loops' must list each loop once}}
  linalg.exp {named.cpu.schedule = {loops = [[0], [0]], tiles = [1, 8]}}
      ins(%x : memref<?x?xf32>) outs(%y : memref<?x?xf32>)
  return
}

// -----

func.func @not_contiguous(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  // expected-error @below {{loops 1 and 0 cannot be collapsed}}
  linalg.exp {named.cpu.schedule = {loops = [[1, 0]], tiles = [8]}}
      ins(%x : memref<?x?xf32>) outs(%y : memref<?x?xf32>)
  return
}

// -----

func.func @staged_result(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  // expected-error @below {{operand 1 cannot be staged}}
  linalg.exp {named.cpu.schedule = {loops = [[0], [1]], tiles = [8, 8], staged = [1]}}
      ins(%x : memref<?x?xf32>) outs(%y : memref<?x?xf32>)
  return
}

// -----

func.func @nothing_to_fuse_with(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  // expected-error @below {{there is no scheduled op just before it}}
  linalg.exp {named.cpu.schedule = {loops = [[0], [1]], tiles = [1, 8], shared = 1, fused = true}}
      ins(%x : memref<?x?xf32>) outs(%y : memref<?x?xf32>)
  return
}

// -----

func.func @not_a_matmul(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  // expected-error @below {{a matmul needs a multiply-add body}}
  linalg.exp {named.cpu.schedule = {loops = [[0], [1]], tiles = [1, 8], register_rows = 1}}
      ins(%x : memref<?x?xf32>) outs(%y : memref<?x?xf32>)
  return
}

// -----

func.func @block_too_large(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  // expected-error @below {{the tiles must be whole vectors that fit the stack}}
  linalg.matmul {named.cpu.schedule = {loops = [[0], [1], [2]], tiles = [6, 1024, 1024], register_rows = 6}}
      ins(%x, %x : memref<?x?xf32>, memref<?x?xf32>) outs(%y : memref<?x?xf32>)
  return
}

// -----

func.func @skinny_block_of_half_a_vector(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  // expected-error @below {{the skinny blocks must be whole vectors that fit the stack}}
  linalg.matmul {named.cpu.schedule = {loops = [[0], [1], [2]], tiles = [6, 8, 8], lanes = 8, register_rows = 6, skinny_rows = 4, skinny_depth = 4, skinny_columns = 8, skinny_streams = 2}}
      ins(%x, %x : memref<?x?xf32>, memref<?x?xf32>) outs(%y : memref<?x?xf32>)
  return
}

// -----

func.func @shared_reduction(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  // expected-error @below {{only parallel loops can be shared}}
  linalg.matmul {named.cpu.schedule = {loops = [[0], [1], [2]], tiles = [1, 1, 8], shared = 3}}
      ins(%x, %x : memref<?x?xf32>, memref<?x?xf32>) outs(%y : memref<?x?xf32>)
  return
}

// -----

func.func @split_with_parallel_loops(%x: memref<?x?xf32>, %y: memref<?x?xf32>) {
  // expected-error @below {{only a full reduction, or one to a contiguous row, can be split}}
  linalg.matmul {named.cpu.schedule = {loops = [[0], [1], [2]], tiles = [1, 1, 8], splits = 4}}
      ins(%x, %x : memref<?x?xf32>, memref<?x?xf32>) outs(%y : memref<?x?xf32>)
  return
}

// -----

func.func @reordered_difference(%x: memref<?xf32>, %y: memref<f32>) {
  // expected-error @below {{this reduction cannot be reordered}}
  linalg.reduce { arith.subf } ins(%x : memref<?xf32>) outs(%y : memref<f32>) dimensions = [0]
      {named.cpu.schedule = {loops = [[0]], tiles = [8]}}
  return
}

// -----

!m = memref<8x8xf32>
func.func @rows_meet_columns(%x: !m) {
  %y = memref.alloc() : !m
  // expected-error @below {{the fused ops cannot share these loops}}
  linalg.exp {named.cpu.schedule = {loops = [[0], [1]], tiles = [1, 8], shared = 1}}
      ins(%x : !m) outs(%y : !m)
  linalg.exp {named.cpu.schedule = {loops = [[1], [0]], tiles = [1, 8], shared = 1, fused = true}}
      ins(%y : !m) outs(%y : !m)
  return
}

// -----

func.func @streamed_difference(%x: memref<?x?xf32>, %y: memref<?xf32>) {
  // expected-error @below {{this reduction cannot be reordered}}
  linalg.reduce { arith.subf } ins(%x : memref<?x?xf32>) outs(%y : memref<?xf32>) dimensions = [0]
      {named.cpu.schedule = {loops = [[0], [1]], tiles = [8, 8], streams = true}}
  return
}

// -----

func.func @nothing_to_interleave(%x: memref<?xf32>, %y: memref<f32>) {
  // expected-error @below {{only a row's pointwise op, a fill and a reduction of that row can be interleaved}}
  linalg.reduce { arith.addf } ins(%x : memref<?xf32>) outs(%y : memref<f32>) dimensions = [0]
      {named.cpu.schedule = {loops = [[0]], tiles = [8], interleaved = true}}
  return
}

// -----

!m = memref<?x?xf32>
func.func @computed_in_place(%x: !m, %y: !m) {
  // expected-error @below {{a computed left factor must be staged}}
  linalg.generic {indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %x : !m, !m) outs(%y : !m)
      attrs = {named.cpu.schedule = {loops = [[0], [1], [2]], tiles = [6, 8, 8], register_rows = 6}} {
  ^bb0(%a: f32, %b: f32, %sum: f32):
    %negated = arith.negf %a : f32
    %term = arith.mulf %negated, %b : f32
    %r = arith.addf %sum, %term : f32
    linalg.yield %r : f32
  }
  return
}
