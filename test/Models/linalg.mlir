// RUN: named-opt %s --allow-unregistered-dialect --named-verify=remarks --verify-diagnostics=only-expected
// RUN: %python -m Support.foreign %s

func.func @contractions(%a: tensor<2x3xf32> {named.dims = #named.dims<N, K>},
                    %b: tensor<3x5xf32> {named.dims = #named.dims<K, M>},
                    %v: tensor<3xf32> {named.dims = #named.dims<K>}, %zero: f32) {
  %empty = tensor.empty() : tensor<2x5xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<2x5xf32>) -> tensor<2x5xf32>
  // expected-remark @below {{[N, M]}}
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xf32>, tensor<3x5xf32>) outs(%init : tensor<2x5xf32>) -> tensor<2x5xf32>

  %vector = tensor.empty() : tensor<2xf32>
  // expected-remark @below {{[N]}}
  %1 = linalg.matvec ins(%a, %v : tensor<2x3xf32>, tensor<3xf32>) outs(%vector : tensor<2xf32>) -> tensor<2xf32>

  %flipped = tensor.empty() : tensor<5x2xf32>
  // expected-remark @below {{[M, N]}}
  %2 = linalg.contract indexing_maps = [affine_map<(n, m, k) -> (n, k)>, affine_map<(n, m, k) -> (k, m)>, affine_map<(n, m, k) -> (m, n)>]
      ins(%a, %b : tensor<2x3xf32>, tensor<3x5xf32>) outs(%flipped : tensor<5x2xf32>) -> tensor<5x2xf32>
  return
}

func.func @self_attention(%q: tensor<2x5x3xf32> {named.dims = #named.dims<B, T, D>},
                          %k: tensor<2x3x5xf32> {named.dims = #named.dims<B, D, T>}) {
  %init = tensor.empty() : tensor<2x5x5xf32>
  // expected-remark @below {{[B, T, T]}}
  %scores = linalg.batch_matmul ins(%q, %k : tensor<2x5x3xf32>, tensor<2x3x5xf32>) outs(%init : tensor<2x5x5xf32>) -> tensor<2x5x5xf32>
  // expected-remark @below {{[B, T, T]}}
  %weights = linalg.softmax dimension(2) ins(%scores : tensor<2x5x5xf32>) outs(%init : tensor<2x5x5xf32>) -> tensor<2x5x5xf32>
  %out = tensor.empty() : tensor<2x5x3xf32>
  // expected-remark @below {{[B, T, D]}}
  %0 = linalg.batch_matmul ins(%weights, %q : tensor<2x5x5xf32>, tensor<2x5x3xf32>) outs(%out : tensor<2x5x3xf32>) -> tensor<2x5x3xf32>
  // expected-remark @below {{[B, T, D]}}
  %1 = arith.addf %0, %q : tensor<2x5x3xf32>
  return
}

func.func @movement(%x: tensor<2x3xf32> {named.dims = #named.dims<N, C>},
                    %wide: tensor<2x5x3xf32> {named.dims = #named.dims<*, W, *>}) {
  %flipped = tensor.empty() : tensor<3x2xf32>
  // expected-remark @below {{[C, N]}}
  %0 = linalg.transpose ins(%x : tensor<2x3xf32>) outs(%flipped : tensor<3x2xf32>) permutation = [1, 0]
  // expected-remark @below {{[N, W, C]}}
  %1 = linalg.broadcast ins(%x : tensor<2x3xf32>) outs(%wide : tensor<2x5x3xf32>) dimensions = [1]
  %row = tensor.empty() : tensor<5xf32>
  // expected-remark @below {{[W]}}
  %2 = linalg.reduce { arith.addf } ins(%1 : tensor<2x5x3xf32>) outs(%row : tensor<5xf32>) dimensions = [0, 2]
  %same = tensor.empty() : tensor<2x3xf32>
  // expected-remark @below {{[N, C]}}
  %3 = linalg.map { math.exp } ins(%x : tensor<2x3xf32>) outs(%same : tensor<2x3xf32>)
  // expected-remark @below {{[N, C]}}
  %4 = linalg.elementwise kind=#linalg.elementwise_kind<add> ins(%3, %x : tensor<2x3xf32>, tensor<2x3xf32>) outs(%same : tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

func.func @generic(%x: tensor<3x3xf32> {named.dims = #named.dims<R, C>},
                   %unit: tensor<1x3xf32> {named.dims = #named.dims<U, C>}) {
  %vector = tensor.empty() : tensor<3xf32>
  // A diagonal runs along both, so neither name fits.
  // expected-remark @below {{[*]}}
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<3x3xf32>) outs(%vector : tensor<3xf32>) {
  ^bb0(%in: f32, %out: f32):
    linalg.yield %in : f32
  } -> tensor<3xf32>

  %blank = tensor.empty() : tensor<3x3xf32>
  // expected-remark @below {{result #0 has the names [R]}}
  // expected-remark @below {{result #1 has the names [C, R]}}
  %1:2 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (0, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j, i)>],
      iterator_types = ["parallel", "reduction"]}
      ins(%x, %unit : tensor<3x3xf32>, tensor<1x3xf32>) outs(%vector, %blank : tensor<3xf32>, tensor<3x3xf32>) {
  ^bb0(%a: f32, %b: f32, %sum: f32, %copy: f32):
    linalg.yield %a, %b : f32, f32
  } -> (tensor<3xf32>, tensor<3x3xf32>)
  return
}

func.func @windows(%image: tensor<2x9x9x3xf32> {named.dims = #named.dims<N, H, W, C>},
                   %filter: tensor<3x3x3x5xf32> {named.dims = #named.dims<KH, KW, C, F>},
                   %renamed: tensor<2x4x4x5xf32> {named.dims = #named.dims<*, OH, OW, *>}) {
  %init = tensor.empty() : tensor<2x4x4x5xf32>
  // expected-remark @below {{[N, H, W, F]}}
  %0 = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>}
      ins(%image, %filter : tensor<2x9x9x3xf32>, tensor<3x3x3x5xf32>) outs(%init : tensor<2x4x4x5xf32>) -> tensor<2x4x4x5xf32>
  // expected-remark @below {{[N, OH, OW, F]}}
  %1 = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>}
      ins(%image, %filter : tensor<2x9x9x3xf32>, tensor<3x3x3x5xf32>) outs(%renamed : tensor<2x4x4x5xf32>) -> tensor<2x4x4x5xf32>

  %window = tensor.empty() : tensor<2x2xf32>
  %pooled = tensor.empty() : tensor<2x8x8x3xf32>
  // expected-remark @below {{[N, H, W, C]}}
  %2 = linalg.pooling_nhwc_max ins(%image, %window : tensor<2x9x9x3xf32>, tensor<2x2xf32>) outs(%pooled : tensor<2x8x8x3xf32>) -> tensor<2x8x8x3xf32>
  return
}

func.func @tiles(%x: tensor<5x8x6xf32> {named.dims = #named.dims<B, R, C>}) {
  %tiled = tensor.empty() : tensor<3x5x2x2x4xf32>
  // expected-remark @below {{[C, B, R, *, *]}}
  %0 = linalg.pack %x outer_dims_perm = [2, 0, 1] inner_dims_pos = [2, 1] inner_tiles = [2, 4] into %tiled : tensor<5x8x6xf32> -> tensor<3x5x2x2x4xf32>
  %flat = tensor.empty() : tensor<5x8x6xf32>
  // expected-remark @below {{[B, R, C]}}
  %1 = linalg.unpack %0 outer_dims_perm = [2, 0, 1] inner_dims_pos = [2, 1] inner_tiles = [2, 4] into %flat : tensor<3x5x2x2x4xf32> -> tensor<5x8x6xf32>
  return
}

func.func @elementwise(%x: tensor<2x3xf32> {named.dims = #named.dims<N, *>},
                       %y: tensor<2x3xf32> {named.dims = #named.dims<*, C>}, %c: i1) {
  // expected-remark @below {{[N, C]}}
  %0 = arith.cmpf olt, %x, %y : tensor<2x3xf32>
  // expected-remark @below {{[N, C]}}
  %1 = arith.select %0, %x, %x : tensor<2x3xi1>, tensor<2x3xf32>
  // expected-remark @below {{[N, C]}}
  %2 = arith.select %c, %x, %y : tensor<2x3xf32>
  // expected-remark @below {{[N, *]}}
  %3 = arith.fptosi %x : tensor<2x3xf32> to tensor<2x3xi32>
  // expected-remark @below {{[N, C]}}
  %4 = math.fma %x, %x, %y : tensor<2x3xf32>
  // expected-remark @below {{result #0 has the names [N, *]}}
  // expected-remark @below {{result #1 has the names [N, *]}}
  %low, %high = arith.mului_extended %3, %3 : tensor<2x3xi32>
  return
}

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>

func.func @other_encoding(%a: tensor<2x3xf32, #csr> {named.dims = #named.dims<N, K>},
                          %b: tensor<3x5xf32> {named.dims = #named.dims<K, M>}) -> tensor<2x5xf32, #csr> {
  %init = tensor.empty() : tensor<2x5xf32, #csr>
  // expected-remark @below {{[N, M]}}
  %0 = linalg.matmul ins(%a, %b : tensor<2x3xf32, #csr>, tensor<3x5xf32>) outs(%init : tensor<2x5xf32, #csr>) -> tensor<2x5xf32, #csr>
  return %0 : tensor<2x5xf32, #csr>
}

func.func @buffers(%a: memref<2x3xf32>, %b: memref<2x3xf32>, %x: tensor<2x3xf32> {named.dims = #named.dims<N, C>}) {
  linalg.copy ins(%a : memref<2x3xf32>) outs(%b : memref<2x3xf32>)
  // expected-remark @below {{[*, *]}}
  %0 = "some.op"(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return
}

!square = tensor<4x4xf32>

// The repeat shows only once the names have come round the loop.
func.func @late_repeat(%x: !square {named.dims = #named.dims<T, D>}, %u: !square, %n: index) {
  %e = tensor.empty() : !square
  %0:2 = scf.for %i = %n to %n step %n iter_args(%k = %u, %sum = %e) -> (!square, !square) {
    // expected-remark @below {{[T, T]}}
    %s = linalg.matmul ins(%x, %k : !square, !square) outs(%e : !square) -> !square
    %flipped = linalg.transpose ins(%s : !square) outs(%e : !square) permutation = [1, 0]
    %next = arith.addf %sum, %flipped : !square
    %t = linalg.transpose ins(%x : !square) outs(%e : !square) permutation = [1, 0]
    scf.yield %t, %s : !square, !square
  }
  return
}

func.func @filter_gradient(%x: tensor<9xf32> {named.dims = #named.dims<W>},
                           %dy: tensor<7xf32> {named.dims = #named.dims<W>}, %init: tensor<3xf32>) {
  // expected-remark @below {{[*]}}
  %0 = linalg.conv_1d ins(%x, %dy : tensor<9xf32>, tensor<7xf32>) outs(%init : tensor<3xf32>) -> tensor<3xf32>
  return
}
