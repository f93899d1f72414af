// `clamp` as version 2 stored it, without attributes. Do not edit or regenerate.

!x = tensor<3xf32, #named.dims<C>>

func.func @main(%x: !x, %low: tensor<f32>, %high: !x) -> !x {
  %0 = named.clamp %x, %low, %high : !x, tensor<f32>, !x -> !x
  return %0 : !x
}
