// A layer in linalg whose bias is broadcast along the wrong dimension. All sizes
// are equal, so only the names on the arguments can tell.

!t = tensor<64x64xf32>

func.func @layer(%x: !t {named.dims = #named.dims<batch, in>},
                 %w: !t {named.dims = #named.dims<in, out>},
                 %b: tensor<64xf32> {named.dims = #named.dims<out>}) -> !t {
  %zeros = arith.constant dense<0.0> : !t
  %product = linalg.matmul ins(%x, %w : !t, !t) outs(%zeros : !t) -> !t
  %empty = tensor.empty() : !t
  %bias = linalg.broadcast ins(%b : tensor<64xf32>) outs(%empty : !t) dimensions = [1]
  %sum = linalg.add ins(%product, %bias : !t, !t) outs(%empty : !t) -> !t
  return %sum : !t
}
