// RUN: named-opt %s --allow-unregistered-dialect --named-verify=remarks --verify-diagnostics=only-expected
// RUN: %python -m Support.foreign %s

!t = tensor<2x3x5xf32>
!point = tensor<1xf32>

func.func @pointwise(%x: !t {named.dims = #named.dims<N, *, W>},
                     %bias: tensor<1x3x1xf32> {named.dims = #named.dims<*, C, *>}) {
  // expected-remark @below {{[N, C, W]}}
  %0 = tosa.add %x, %bias : (!t, tensor<1x3x1xf32>) -> !t
  %shift = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  // expected-remark @below {{[N, C, W]}}
  %1 = tosa.mul %bias, %x, %shift : (tensor<1x3x1xf32>, !t, tensor<1xi8>) -> !t
  // expected-remark @below {{[N, C, W]}}
  %2 = tosa.greater %0, %x : (!t, !t) -> tensor<2x3x5xi1>
  // expected-remark @below {{[N, C, W]}}
  %3 = tosa.select %2, %x, %bias : (tensor<2x3x5xi1>, !t, tensor<1x3x1xf32>) -> !t
  // expected-remark @below {{[N, *, W]}}
  %4 = tosa.clamp %x {min_val = 0.0 : f32, max_val = 6.0 : f32} : (!t) -> !t
  // expected-remark @below {{[N, *, W]}}
  %5 = tosa.cast %x : (!t) -> tensor<2x3x5xi32>
  %zero = "tosa.const"() {values = dense<0.0> : !point} : () -> !point
  // expected-remark @below {{[N, *, W]}}
  %6 = tosa.negate %x, %zero, %zero : (!t, !point, !point) -> !t
  // expected-remark @below {{[N, *, W]}}
  %7 = tosa.sigmoid %x : (!t) -> !t
  return
}

func.func @shapes(%x: !t {named.dims = #named.dims<N, C, W>}, %zero: !point) {
  // expected-remark @below {{[N, C, W]}}
  %0 = tosa.reduce_sum %x {axis = 1 : i32} : (!t) -> tensor<2x1x5xf32>
  // expected-remark @below {{[N, W]}}
  %1 = tosa.argmax %x {axis = 1 : i32} : (!t) -> tensor<2x5xi32>
  // expected-remark @below {{[W, N, C]}}
  %2 = tosa.transpose %x {perms = array<i32: 2, 0, 1>} : (!t) -> tensor<5x2x3xf32>
  // expected-remark @below {{[N, C, W]}}
  %3 = tosa.concat %0, %x {axis = 1 : i32} : (tensor<2x1x5xf32>, !t) -> tensor<2x4x5xf32>

  %flat = tosa.const_shape {values = dense<[2, 15]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-remark @below {{[N, (C W)]}}
  %4 = tosa.reshape %x, %flat : (!t, !tosa.shape<2>) -> tensor<2x15xf32>
  %squeezed = tosa.const_shape {values = dense<[2, 5]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-remark @below {{[N, W]}}
  %5 = tosa.reshape %0, %squeezed : (tensor<2x1x5xf32>, !tosa.shape<2>) -> tensor<2x5xf32>

  %ones = tosa.const_shape {values = dense<1> : tensor<3xindex>} : () -> !tosa.shape<3>
  // expected-remark @below {{[N, C, W]}}
  %7 = tosa.slice %x, %ones, %ones : (!t, !tosa.shape<3>, !tosa.shape<3>) -> tensor<1x1x1xf32>
  %margins = tosa.const_shape {values = dense<1> : tensor<6xindex>} : () -> !tosa.shape<6>
  // expected-remark @below {{[N, C, W]}}
  %8 = tosa.pad %x, %margins, %zero : (!t, !tosa.shape<6>, !point) -> tensor<4x5x7xf32>
  return
}

func.func @fft(%x: tensor<2x4x8xf32> {named.dims = #named.dims<N, H, W>}) {
  // expected-remark @below {{result #0 has the names [N, H, W]}}
  %0:2 = tosa.rfft2d %x : (tensor<2x4x8xf32>) -> (tensor<2x4x5xf32>, tensor<2x4x5xf32>)
  return
}

func.func @dynamic_reshape(%x: tensor<?x3x5xf32> {named.dims = #named.dims<N, C, W>}) {
  %flat = tosa.const_shape {values = dense<[-1, 15]> : tensor<2xindex>} : () -> !tosa.shape<2>
  // expected-remark @below {{[N, (C W)]}}
  %0 = tosa.reshape %x, %flat : (tensor<?x3x5xf32>, !tosa.shape<2>) -> tensor<?x15xf32>
  return
}

func.func @contractions(%x: !t {named.dims = #named.dims<B, N, K>},
                    %w: tensor<2x5x7xf32> {named.dims = #named.dims<B, K, M>},
                    %rows: tensor<2x4xi32> {named.dims = #named.dims<B, T>}, %zero: !point) {
  // expected-remark @below {{[B, N, M]}}
  %0 = tosa.matmul %x, %w, %zero, %zero : (!t, tensor<2x5x7xf32>, !point, !point) -> tensor<2x3x7xf32>
  // expected-remark @below {{[B, T, K]}}
  %1 = tosa.gather %x, %rows : (!t, tensor<2x4xi32>) -> tensor<2x4x5xf32>
  return
}

!image = tensor<2x8x8x3xf32>

func.func @windows(%x: !image {named.dims = #named.dims<N, H, W, C>},
                   %w: tensor<5x3x3x3xf32> {named.dims = #named.dims<F, KH, KW, C>},
                   %each: tensor<3x3x3x1xf32>, %twice: tensor<3x3x3x2xf32>, %zero: !point) {
  // expected-remark @below {{[N, H, W, F]}}
  %0 = tosa.conv2d %x, %w, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (!image, tensor<5x3x3x3xf32>, !point, !point, !point) -> tensor<2x6x6x5xf32>
  // expected-remark @below {{[N, H, W, F]}}
  %1 = tosa.transpose_conv2d %x, %w, %zero, %zero, %zero {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (!image, tensor<5x3x3x3xf32>, !point, !point, !point) -> tensor<2x10x10x5xf32>
  // expected-remark @below {{[N, H, W, C]}}
  %2 = tosa.depthwise_conv2d %x, %each, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (!image, tensor<3x3x3x1xf32>, !point, !point, !point) -> tensor<2x6x6x3xf32>
  // expected-remark @below {{[N, H, W, *]}}
  %3 = tosa.depthwise_conv2d %x, %twice, %zero, %zero, %zero {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (!image, tensor<3x3x3x2xf32>, !point, !point, !point) -> tensor<2x6x6x6xf32>
  // expected-remark @below {{[N, H, W, C]}}
  %4 = tosa.max_pool2d %x {kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (!image) -> tensor<2x4x4x3xf32>
  return
}

// TOSA cannot reduce a dimension without keeping it.
func.func @broadcast(%p: !t {named.dims = #named.dims<B, T, S>}, %o: !t {named.dims = #named.dims<B, T, D>}) {
  %sum = tosa.reduce_sum %p {axis = 2 : i32} : (!t) -> tensor<2x3x1xf32>
  // expected-remark @below {{[B, T, D]}}
  %0 = tosa.sub %o, %sum : (!t, tensor<2x3x1xf32>) -> !t
  return
}
