// Convolution and attention reach the matmul kernels of both targets.
// RUN: named-opt %s --named-to-cpu --mlir-print-ir-after=named-cpu-select-schedules -o /dev/null 2>&1 | FileCheck %s
// RUN: named-opt %s --named-to-nvptx --mlir-print-ir-after=named-nvptx-emit-kernels -o /dev/null 2>&1 | FileCheck %s --check-prefix=GPU

// The rows of the image join into one loop, and so do channels and taps.
// CHECK-LABEL: @channels_first
// CHECK: loops = {{\[}}[0], [1], [2, 3], [4, 5, 6]], register_rows
// GPU-LABEL: @channels_first
// GPU: matmul_
func.func @channels_first(%x: tensor<2x16x?x?xf32>, %w: tensor<64x16x3x3xf32>) -> tensor<2x64x?x?xf32> {
  %y = named.conv %x, %w over [2, 3] padding [1, 1]
      : tensor<2x16x?x?xf32>, tensor<64x16x3x3xf32> -> tensor<2x64x?x?xf32>
  return %y : tensor<2x64x?x?xf32>
}

!image = tensor<9x9x8xf16, #named.dims<H, W, C>>
!kernel = tensor<3x3x8x64xf16, #named.dims<H, W, C, O>>

// The weight's layout is known only from the names that the analysis finds.
// CHECK-LABEL: @channels_last
// CHECK: loops = {{\[}}[0, 1], [2], [3, 4, 5]], register_rows
// GPU-LABEL: @channels_last
// GPU: mma_
func.func @channels_last(%x: !image, %w: !kernel) -> tensor<7x7x64xf16> {
  %plain = named.exp %w : !kernel -> tensor<3x3x8x64xf16>
  %y = named.conv %x, %plain over [H, W] : !image, tensor<3x3x8x64xf16> -> tensor<7x7x64xf16>
  return %y : tensor<7x7x64xf16>
}

!heads = tensor<4x128x64xf16>

// CHECK-LABEL: @attention
// CHECK-COUNT-2: register_rows
// GPU-LABEL: @attention
// GPU-COUNT-2: mma_
func.func @attention(%q: !heads, %k: !heads, %v: !heads) -> !heads {
  %y = named.attention %q, %k, %v causal : !heads, !heads, !heads -> !heads
  return %y : !heads
}
