// Each warning, beside the correct program that is nearest to it.
// RUN: named-opt %s --allow-unregistered-dialect --named-verify -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warning: --implicit-check-not=error:
// RUN: not named-opt %s --allow-unregistered-dialect --named-verify=fatal-warnings -o /dev/null 2>&1 \
// RUN:   | grep -c error: | FileCheck %s --check-prefix=FATAL
// RUN: named-opt %s --allow-unregistered-dialect -o /dev/null \
// RUN:   --named-verify='fatal-warnings disable=clash,cut,collision,softmax,mask,one-sided-sum'
// RUN: not named-opt %s --allow-unregistered-dialect --named-verify=disable=sofmax 2>&1 | FileCheck %s --check-prefix=TYPO

// FATAL: {{^8$}}
// TYPO: error: there is no warning 'sofmax' to disable; there are clash, {{.*}}softmax

!v = tensor<4xf32>
!t = tensor<4x4xf32>
!c = tensor<4x4x4xf32>

// A slice may meet another name, but not one that stands beside it.
func.func @weak_clash(%whole: tensor<4x8xf32> {named.dims = #named.dims<N, C>},
                      %y: !t {named.dims = #named.dims<*, H>},
                      %z: !t {named.dims = #named.dims<*, N>}) {
  // Typing loses the names here.
  %flat = "stablehlo.reshape"(%whole) : (tensor<4x8xf32>) -> tensor<32xf32>
  %same = "stablehlo.reshape"(%flat) : (tensor<32xf32>) -> tensor<4x8xf32>
  %0 = tensor.extract_slice %same[0, 0] [4, 4] [1, 1] : tensor<4x8xf32> to !t
  %1 = arith.addf %0, %y : !t
  // CHECK: :[[#@LINE+1]]:{{.*}} warning: {{.*}} matches 'C' {{.*}} with 'N' {{.*}} [clash]
  %2 = arith.addf %0, %z : !t
  return
}

func.func @cut(%x: tensor<2x3x5xf32> {named.dims = #named.dims<C, H, W>}) {
  %right = tosa.const_shape {values = dense<[6, 5]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %0 = tosa.reshape %x, %right : (tensor<2x3x5xf32>, !tosa.shape<2>) -> tensor<6x5xf32>
  %wrong = tosa.const_shape {values = dense<[3, 2, 5]> : tensor<3xindex>} : () -> !tosa.shape<3>
  // CHECK: :[[#@LINE+1]]:{{.*}} warning: {{.*}} cuts across (C H) of [C, H, W]{{.*}} [cut]
  %1 = tosa.reshape %x, %wrong : (tensor<2x3x5xf32>, !tosa.shape<3>) -> tensor<3x2x5xf32>
  return
}

func.func @heads_moved(%x: tensor<4x16xf32> {named.dims = #named.dims<T, E>},
                       %angle: !v {named.dims = #named.dims<T>}) {
  %0 = "stablehlo.reshape"(%x) : (tensor<4x16xf32>) -> !c
  %1 = "stablehlo.transpose"(%0) {permutation = array<i64: 1, 0, 2>} : (!c) -> !c
  %2 = "stablehlo.broadcast_in_dim"(%angle) {broadcast_dimensions = array<i64: 1>} : (!v) -> !c
  %3 = "stablehlo.multiply"(%1, %2) : (!c, !c) -> !c
  return
}

func.func @collision(%x: tensor<4x16xf32> {named.dims = #named.dims<T, E>},
                     %angle: !v {named.dims = #named.dims<T>}) {
  %0 = "stablehlo.reshape"(%x) : (tensor<4x16xf32>) -> !c
  %1 = "stablehlo.broadcast_in_dim"(%angle) {broadcast_dimensions = array<i64: 1>} : (!v) -> !c
  // CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} uses a factor of 'E' as 'T', but the two stood side by side in [T, E] [collision]
  // CHECK: :[[#@LINE-3]]:{{.*}} note: the factor is split off here
  %2 = "stablehlo.multiply"(%0, %1) : (!c, !c) -> !c
  return
}

func.func @softmax(%s: !t {named.dims = #named.dims<Q, K>}, %v: !t {named.dims = #named.dims<K, D>}) {
  %right = named.softmax %s over [K] : !t
  %0 = named.matmul %right, %v : !t
  %wrong = named.softmax %s over [Q] : !t
  // CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} keeps the dimension that softmax normalised, 'Q', and sums another, 'K' [softmax]
  // CHECK: :[[#@LINE-2]]:{{.*}} note: the softmax is here
  %1 = named.matmul %wrong, %v : !t
  return
}

func.func @softmax_written_out(%s: !t {named.dims = #named.dims<Q, K>}, %v: !t {named.dims = #named.dims<K, D>}) {
  %exp = named.exp %s : !t
  %sum = named.sum %exp over [Q] keepdim : !t -> tensor<1x4xf32>
  %p = named.div %exp, %sum : !t, tensor<1x4xf32> -> !t
  // CHECK: :[[#@LINE+1]]:{{.*}} warning: {{.*}} [softmax]
  %0 = named.matmul %p, %v : !t
  return
}

// The gradient of attention sums the queries, but the forward pass sums the keys.
func.func @softmax_and_gradient(%s: !t {named.dims = #named.dims<Q, K>}, %v: !t {named.dims = #named.dims<K, D>}) {
  %p = named.softmax %s over [K] : !t
  %out = named.matmul %p, %v : !t
  %dv = named.contract %p, %out over [Q] : !t
  return
}

!image = tensor<4x4x4x4xf32>

func.func @softmax_in_another_layout(%x: !image {named.dims = #named.dims<N, H, W, C>},
                                     %w: tensor<1x1x4x4xf32>, %init: !image) -> (!image, !image, !image, !c) {
  %0 = linalg.conv_2d_nhwc_hwcf ins(%x, %w : !image, tensor<1x1x4x4xf32>) outs(%init : !image) -> !image
  %right = named.softmax %0 over [3] : !image
  // CHECK: :[[#@LINE+1]]:{{.*}} warning: {{.*}} normalises [N, H, W, *] along one side of an image{{.*}} [softmax]
  %wrong = named.softmax %0 over [1] : !image
  // Attention along a column.
  %weights = named.softmax %0 over [H] : !image
  %weighted = named.mul %weights, %0 : !image
  %pooled = named.sum %weighted over [H] : !image -> !c
  return %right, %wrong, %weights, %pooled : !image, !image, !image, !c
}

func.func @mask(%s: !t {named.dims = #named.dims<Q, K>}, %keys: tensor<1x4xi1>, %queries: tensor<4x1xi1>) {
  %low = arith.constant dense<-1.0e9> : tensor<f32>
  %right = named.where %keys, %s, %low : tensor<1x4xi1>, !t, tensor<f32> -> !t
  %0 = named.softmax %right over [K] : !t
  %wrong = named.where %queries, %s, %low : tensor<4x1xi1>, !t, tensor<f32> -> !t
  // CHECK: :[[#@LINE+2]]:{{.*}} warning: {{.*}} normalises position 1 of [Q, K], but a mask on it is the same all along that dimension [mask]
  // CHECK: :[[#@LINE-2]]:{{.*}} note: the mask is applied here
  %1 = named.softmax %wrong over [K] : !t
  return
}

// A table of pairs times values: the sum must run over the one that the values have.
func.func @one_sided_sum(%x: !t {named.dims = #named.dims<T, D>}) {
  %column = "stablehlo.broadcast_in_dim"(%x) {broadcast_dimensions = array<i64: 0, 2>} : (!t) -> !c
  %row = "stablehlo.broadcast_in_dim"(%x) {broadcast_dimensions = array<i64: 1, 2>} : (!t) -> !c
  %0 = "stablehlo.multiply"(%column, %row) : (!c, !c) -> !c
  %pairs = named.sum %0 over [2] : !c -> !t
  %table = "stablehlo.broadcast_in_dim"(%pairs) {broadcast_dimensions = array<i64: 0, 1>} : (!t) -> !c
  %1 = "stablehlo.multiply"(%table, %row) : (!c, !c) -> !c
  %right = named.sum %1 over [1] : !c -> !t
  // CHECK: :[[#@LINE+1]]:{{.*}} warning: {{.*}} sums position 0 of [T, T, D], {{.*}} keeps position 1{{.*}} [one-sided-sum]
  %wrong = named.sum %1 over [0] : !c -> !t
  return
}
