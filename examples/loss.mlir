// The squared error of a linear model on one example.

!vector = tensor<3xf32, #named.dims<feature>>

func.func @main(%weight: !vector, %x: !vector, %target: tensor<f32>) -> tensor<f32> {
  %guess = named.contract %weight, %x over [feature] : !vector, !vector -> tensor<f32>
  %loss = named.mse_loss %guess, %target : tensor<f32>, tensor<f32> -> tensor<f32>
  return %loss : tensor<f32>
}
