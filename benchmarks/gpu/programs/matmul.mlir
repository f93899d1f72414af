!lhs = tensor<?x?xf32, #named.dims<M, K>>
!rhs = tensor<?x?xf32, #named.dims<K, N>>
!product = tensor<?x?xf32, #named.dims<M, N>>

func.func @main(%a: !lhs, %b: !rhs) -> !product {
  %c = named.matmul %a, %b : !lhs, !rhs -> !product
  return %c : !product
}
