// Subtracts each channel's mean from a batch of images, or means to. There are
// as many channels as columns, so the sizes fit and NumPy would not complain.

!images = tensor<8x3x3x3xf32, #named.dims<batch, channel, row, column>>

func.func @main(%images: !images) -> !images {
  %mean = named.mean %images over [batch, row, column] : !images -> tensor<3xf32>
  %centred = named.sub %images, %mean : !images, tensor<3xf32> -> !images
  return %centred : !images
}
