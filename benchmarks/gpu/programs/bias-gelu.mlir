!rows = tensor<?x?xf32, #named.dims<N, C>>
!bias = tensor<?xf32, #named.dims<C>>

func.func @main(%x: !rows, %b: !bias) -> !rows {
  %s = named.add %x, %b : !rows, !bias -> !rows
  %y = named.gelu %s tanh : !rows -> !rows
  return %y : !rows
}
