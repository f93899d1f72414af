// A dense layer in plain linalg. All that was added is `named.dims` on the
// arguments.

!matrix = tensor<4x4xf32>

func.func @layer(%x: !matrix {named.dims = #named.dims<batch, feature>},
                 %w: !matrix {named.dims = #named.dims<feature, label>},
                 %b: tensor<4xf32> {named.dims = #named.dims<label>}) -> !matrix {
  %empty = tensor.empty() : !matrix
  %bias = linalg.broadcast ins(%b : tensor<4xf32>) outs(%empty : !matrix) dimensions = [0]
  %y = linalg.matmul ins(%x, %w : !matrix, !matrix) outs(%bias : !matrix) -> !matrix
  return %y : !matrix
}
