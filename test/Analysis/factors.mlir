// What axis inference knows of each value. All of these programs are correct.
// RUN: named-opt %s --allow-unregistered-dialect --named-verify='remarks fatal-warnings' -o /dev/null 2>&1 | FileCheck %s

!bte = tensor<4x4x16xf32>

func.func @merged_and_split(%x: !bte {named.dims = #named.dims<B, T, E>}) {
  // CHECK: :[[#@LINE+1]]:{{.*}} has the names [(B T), E]
  %0 = tensor.collapse_shape %x [[0, 1], [2]] : !bte into tensor<16x16xf32>
  // CHECK: :[[#@LINE+1]]:{{.*}} has the names [B, T, E.0, E.1]
  %1 = "stablehlo.reshape"(%0) : (tensor<16x16xf32>) -> tensor<4x4x4x4xf32>
  // CHECK: :[[#@LINE+1]]:{{.*}} has the names [B, E.0, T, E.1]
  %2 = "stablehlo.transpose"(%1) {permutation = array<i64: 0, 2, 1, 3>} : (tensor<4x4x4x4xf32>) -> tensor<4x4x4x4xf32>
  // CHECK: :[[#@LINE+1]]:{{.*}} has the names [(B E.0), T, E.1]
  %3 = "stablehlo.reshape"(%2) : (tensor<4x4x4x4xf32>) -> tensor<16x4x4xf32>
  // Parts in their order are the whole.
  // CHECK: :[[#@LINE+1]]:{{.*}} has the names [B, T, E]
  %4 = "stablehlo.reshape"(%1) : (tensor<4x4x4x4xf32>) -> !bte
  return
}

!any = tensor<?x?x16xf32>

func.func @dynamic(%x: !any {named.dims = #named.dims<B, T, E>}) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %b = tensor.dim %x, %c0 : !any
  %t = tensor.dim %x, %c1 : !any
  // CHECK: :[[#@LINE+1]]:{{.*}} has the names [(B T), E]
  %0 = tensor.collapse_shape %x [[0, 1], [2]] : !any into tensor<?x16xf32>
  // CHECK: :[[#@LINE+1]]:{{.*}} has the names [B, T, E]
  %1 = tensor.expand_shape %0 [[0, 1], [2]] output_shape [%b, %t, 16] : tensor<?x16xf32> into !any
  return
}

!t = tensor<4x4xf32>

// CHECK: :[[#@LINE+2]]:{{.*}} argument #1 has the names [I, O]
func.func @backward(%x: !t {named.dims = #named.dims<N, I>},
                    %w: !t,
                    %y: !t {named.dims = #named.dims<N, O>}) {
  %zeros = arith.constant dense<0.0> : !t
  // CHECK: :[[#@LINE+1]]:{{.*}} has the names [N, O]
  %0 = linalg.matmul ins(%x, %w : !t, !t) outs(%zeros : !t) -> !t
  %1 = arith.addf %0, %y : !t
  // The constant is shared, and its dimensions are not.
  %xt = linalg.transpose ins(%x : !t) outs(%zeros : !t) permutation = [1, 0]
  // CHECK: :[[#@LINE+1]]:{{.*}} has the names [N, N]
  %2 = linalg.matmul ins(%x, %xt : !t, !t) outs(%zeros : !t) -> !t
  return
}

func.func @weak(%gates: tensor<4x12xf32> {named.dims = #named.dims<N, gate>},
                %h: !t {named.dims = #named.dims<N, hidden>},
                %cache: tensor<4x12xf32> {named.dims = #named.dims<N, past>}) {
  %0 = tensor.extract_slice %gates[0, 4] [4, 4] [1, 1] : tensor<4x12xf32> to !t
  // CHECK: :[[#@LINE+1]]:{{.*}} has the names [N, hidden]
  %1 = arith.addf %0, %h : !t
  // CHECK: :[[#@LINE+1]]:{{.*}} has the names [N, past]
  %2 = tensor.insert_slice %h into %cache[0, 4] [4, 4] [1, 1] : !t into tensor<4x12xf32>
  // CHECK: :[[#@LINE+1]]:{{.*}} has the names [N, *]
  %3 = tensor.concat dim(1) %h, %cache : (!t, tensor<4x12xf32>) -> tensor<4x16xf32>
  return
}

// A relative shift pads, and then cuts on purpose.
func.func @shift(%x: !t {named.dims = #named.dims<Q, K>}, %zero: f32) {
  %0 = tensor.pad %x low[0, 1] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %zero : f32
  } : !t to tensor<4x5xf32>
  // CHECK: :[[#@LINE+1]]:{{.*}} has the names [*, *]
  %1 = "stablehlo.reshape"(%0) : (tensor<4x5xf32>) -> tensor<5x4xf32>
  return
}
