// The layer of layer.mlir, with its bias laid along the wrong dimension. All
// sizes are 4, so MLIR alone accepts it.

!matrix = tensor<4x4xf32>

func.func @layer(%x: !matrix {named.dims = #named.dims<batch, feature>},
                 %w: !matrix {named.dims = #named.dims<feature, label>},
                 %b: tensor<4xf32> {named.dims = #named.dims<label>}) -> !matrix {
  %empty = tensor.empty() : !matrix
  %bias = linalg.broadcast ins(%b : tensor<4xf32>) outs(%empty : !matrix) dimensions = [1]
  %y = linalg.matmul ins(%x, %w : !matrix, !matrix) outs(%bias : !matrix) -> !matrix
  return %y : !matrix
}
