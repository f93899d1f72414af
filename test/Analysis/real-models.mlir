// RUN: named-opt %s --named-verify=independent=batch 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: named-opt %s --named-erase 2>/dev/null | FileCheck %s --check-prefix=ERASED --implicit-check-not=named.expect --implicit-check-not=named.role

// What real models do, each beside the mistake that looks like it.

// ERASED: func.func @heads

!x = tensor<2x6x12xf32>

func.func @heads(%x: !x {named.expect = "batch seq embed"}) -> (!x, !x) {
  %0 = named.reshape %x to [2, 6, 3, 4] : !x -> tensor<2x6x3x4xf32>
  %1 = named.transpose %0 [1, 2] : tensor<2x6x3x4xf32> -> tensor<2x3x6x4xf32>
  %2 = named.reshape %0 to [2, 6, 12] : tensor<2x6x3x4xf32> -> !x
  // CHECK: :[[#@LINE+1]]:{{.*}} warning: {{.*}} so that position 1 has the size of 'seq', but not its points [collision]
  %3 = named.reshape %1 to [2, 6, 12] : tensor<2x3x6x4xf32> -> !x
  return %2, %3 : !x, !x
}

// Pairs of steps, at a batch of 2.
func.func @pairs(%x: !x {named.expect = "batch seq embed"}) -> tensor<6x24xf32> {
  %0 = named.reshape %x to [6, 24] : !x -> tensor<6x24xf32>
  return %0 : tensor<6x24xf32>
}

func.func @shift(%x: tensor<3x5xf32> {named.expect = "seq offset"}) -> tensor<4x3xf32> {
  %0 = named.reshape %x to [5, 3] : tensor<3x5xf32> -> tensor<5x3xf32>
  %1 = named.slice %0 0 from 1 : tensor<5x3xf32> -> tensor<4x3xf32>
  %back = named.reshape %1 to [3, 4] : tensor<4x3xf32> -> tensor<3x4xf32>
  // CHECK: :[[#@LINE+1]]:{{.*}} warning: {{.*}} [cut]
  %2 = named.reshape %x to [5, 3] : tensor<3x5xf32> -> tensor<5x3xf32>
  return %1 : tensor<4x3xf32>
}

func.func @routing(%experts: tensor<6xi64> {named.expect = "(batch=2 seq)"},
                   %scores: tensor<6xf32> {named.expect = "(batch=2 seq)"})
    -> (tensor<6xi64>, tensor<6xf32>) {
  %0 = named.sort %experts over [0] : tensor<6xi64> -> tensor<6xi64>
  // CHECK: :[[#@LINE+1]]:{{.*}} warning: {{.*}} mixes the points of '(batch seq)'
  %1 = named.sort %scores over [0] : tensor<6xf32> -> tensor<6xf32>
  return %0, %1 : tensor<6xi64>, tensor<6xf32>
}

!t = tensor<4x4xf32>

func.func @weights(%x: !t {named.expect = "batch seq"}, %w: tensor<4xf32> {named.role = "weight"})
    -> (!t, !t) {
  %0 = named.add %x, %w : !t, tensor<4xf32> -> !t
  %1 = named.unsqueeze %w at 1 : tensor<4xf32> -> tensor<4x1xf32>
  // CHECK: :[[#@LINE+1]]:{{.*}} warning: {{.*}} lines up 'batch', which is independent, with a dimension of a weight
  %2 = named.add %x, %1 : !t, tensor<4x1xf32> -> !t
  return %0, %2 : !t, !t
}

func.func @talking_heads(%x: !t {named.expect = "key head"}, %w: !t {named.role = "weight"},
                         %v: !t {named.expect = "head depth"}) -> (!t, !t) {
  %0 = named.softmax %x over [0] : !t
  %1 = named.matmul %0, %w : !t
  // CHECK: :[[#@LINE+1]]:{{.*}} warning: {{.*}} [softmax]
  %2 = named.matmul %0, %v : !t
  return %1, %2 : !t, !t
}
