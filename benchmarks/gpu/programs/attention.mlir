// Multi-head self-attention. T and S are the positions of queries and keys.

!tokens = tensor<?x?x?xf32, #named.dims<B, T, E>>
!weights = tensor<?x?x?xf32, #named.dims<E, H, D>>
!queries = tensor<?x?x?x?xf32, #named.dims<B, T, H, D>>
!keys = tensor<?x?x?x?xf32, #named.dims<B, S, H, D>>
!scores = tensor<?x?x?x?xf32, #named.dims<B, T, H, S>>
!merge = tensor<?x?x?xf32, #named.dims<H, D, E>>

func.func @main(%x: !tokens, %wq: !weights, %wk: !weights, %wv: !weights,
                %wo: !merge, %scale: tensor<f32>) -> !tokens {
  %q = named.contract %x, %wq over [E] : !tokens, !weights -> !queries
  %kt = named.contract %x, %wk over [E] : !tokens, !weights -> !queries
  %vt = named.contract %x, %wv over [E] : !tokens, !weights -> !queries
  %k = named.rename %kt [T -> S] : !queries -> !keys
  %v = named.rename %vt [T -> S] : !queries -> !keys
  %dots = named.contract %q, %k over [D] : !queries, !keys -> !scores
  %scaled = named.mul %dots, %scale : !scores, tensor<f32> -> !scores
  %p = named.softmax %scaled over [S] : !scores -> !scores
  %heads = named.contract %p, %v over [S] : !scores, !keys -> !queries
  %y = named.contract %heads, %wo over [H, D] : !queries, !merge -> !tokens
  return %y : !tokens
}
