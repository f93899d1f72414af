// A reshape stands where a transpose is needed. The sizes fit, so only the names
// show it:
//
//   named-opt --allow-unregistered-dialect --named-verify examples/heads.mlir

!tokens = tensor<4x32xf32>
!heads = tensor<4x4x8xf32>

func.func @merge(%x: !tokens {named.dims = #named.dims<seq, embed>},
                 %y: !heads {named.dims = #named.dims<head, seq, depth>}) -> !tokens {
  %merged = "stablehlo.reshape"(%y) : (!heads) -> !tokens
  %sum = "stablehlo.add"(%x, %merged) : (!tokens, !tokens) -> !tokens
  return %sum : !tokens
}
