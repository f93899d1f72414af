!rows = tensor<?x?xf32, #named.dims<N, C>>

func.func @main(%x: !rows) -> !rows {
  %p = named.softmax %x over [C] : !rows -> !rows
  return %p : !rows
}
