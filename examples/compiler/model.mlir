// The cosine between each query and each key. Names flow through the compiler's
// own ops as they do through upstream's.

!rows = tensor<2x8x8xf32>

func.func @similarity(%q: !rows {named.dims = #named.dims<batch, query, depth>},
                      %k: !rows {named.dims = #named.dims<batch, key, depth>}) -> !rows {
  %a = toy.normalize %q : (!rows) -> !rows
  %b = toy.normalize %k : (!rows) -> !rows
  %cosines = toy.einsum "...qd,...kd->...qk" %a, %b : (!rows, !rows) -> !rows
  %weights = math.exp %cosines : !rows
  return %weights : !rows
}

func.func @targets(%labels: tensor<2xi32, #named.dims<batch>>) -> tensor<2x10xf32> {
  %targets = toy.one_hot %labels : (tensor<2xi32, #named.dims<batch>>) -> tensor<2x10xf32>
  return %targets : tensor<2x10xf32>
}
