// Frozen: ops that were added within version 2. Do not edit or regenerate.

!x = tensor<2x3xf32, #named.dims<N, C>>

func.func @main(%x: !x, %n: index) -> (tensor<4x3xf32>, tensor<2x?xf32>) {
  named.join %n program "8f0c" ranks 2
  named.join program "any"
  %start, %length = named.part %n
  %0 = named.detach %x : !x -> !x
  %1 = named.i1 %0 : !x -> !x
  %2 = named.all_reduce %1 by max : !x -> !x
  %3 = named.all_gather %2 over [N] size 4 : !x -> tensor<4x3xf32>
  %4 = named.all_gather %2, %n over [1] size ? : !x, index -> tensor<2x?xf32>
  return %3, %4 : tensor<4x3xf32>, tensor<2x?xf32>
}
