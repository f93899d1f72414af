// Passes the queries to another compiler's op before moving the heads out of
// the way. There are as many heads as positions, so the sizes fit.

!queries = tensor<2x8x8x64xf32>
!angles = tensor<8x64xf32>

func.func @main(%q: !queries {named.dims = #named.dims<batch, seq, head, d>},
                %a: !angles {named.dims = #named.dims<seq, d>}) -> !queries {
  %r = "my.rope"(%q, %a) : (!queries, !angles) -> !queries
  return %r : !queries
}
