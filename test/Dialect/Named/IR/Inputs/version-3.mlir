// The attributes that version 2 lacks. Do not edit or regenerate.

!x = tensor<3xf32, #named.dims<C>>
!i = tensor<5xi64, #named.dims<T>>
!y = tensor<5xf32, #named.dims<T>>

func.func @main(%x: !x, %i: !i, %bound: tensor<f32>) -> (!x, !x, !y, !y, !y) {
  %0 = named.clamp %x, %bound min : !x, tensor<f32> -> !x
  %1 = named.clamp %x, %bound max : !x, tensor<f32> -> !x
  %2 = named.lookup %x, %i over [C] wrap : !x, !i -> !y
  %3 = named.lookup %x, %i over [C] padding_idx -1 : !x, !i -> !y
  %4 = named.lookup %x, %i over [0] scale_grad_by_freq : !x, !i -> !y
  return %0, %1, %2, %3, %4 : !x, !x, !y, !y, !y
}
