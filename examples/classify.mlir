// A linear classifier for any number of samples. call.c calls it.

!samples = tensor<?x3xf32, #named.dims<batch, feature>>
!weights = tensor<3x2xf32, #named.dims<feature, class>>
!scores = tensor<?x2xf32, #named.dims<batch, class>>

func.func @main(%x: !samples, %w: !weights) -> !scores {
  %logits = named.contract %x, %w over [feature] : !samples, !weights -> !scores
  %p = named.softmax %logits over [class] : !scores -> !scores
  return %p : !scores
}
