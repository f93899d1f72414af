// A matmul, a row kernel, a checked access and bf16, which reach most passes.
!x = tensor<?x64xf32, #named.dims<N, C>>
!w = tensor<64x64xf32, #named.dims<C, D>>
!y = tensor<?x64xf32, #named.dims<N, D>>

func.func @main(%x: !x, %w: !w, %scales: tensor<4xbf16>, %i: index) -> (!y, bf16) {
  %p = named.matmul %x, %w : !x, !w -> !y
  %y = named.softmax %p over [D] : !y -> !y
  %s = tensor.extract %scales[%i] : tensor<4xbf16>
  %square = arith.mulf %s, %s : bf16
  return %y, %square : !y, bf16
}
