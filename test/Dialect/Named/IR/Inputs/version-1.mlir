module {
  func.func @names(%arg0: tensor<?x3xf32, #named.dims<N, *>>, %arg1: tensor<f32, #named.dims<>>, %arg2: tensor<1x1x1x1x1x1x1x1x1xi8, #named.dims<func, class, true, f32, i1, _, None, loc, x1>>, %arg3: tensor<2xf32, "other"> {named.dims = #named.dims<N>}) {
    %0 = named.sum %arg2 over [func, class, true, f32, i1, _, None, loc, x1] : tensor<1x1x1x1x1x1x1x1x1xi8, #named.dims<func, class, true, f32, i1, _, None, loc, x1>> -> tensor<i8>
    return
  }
  func.func @creation(%arg0: index) {
    %0 = named.zeros : tensor<2x3xf32, #named.dims<N, C>>
    %1 = named.empty %arg0, %arg0 : index, index -> tensor<?x0x?xi1>
    %2 = named.full %arg0 -9223372036854775808 : index -> tensor<?xi64>
    %3 = named.full 0.1 : tensor<f64>
    %4 = named.full 1.0e+300 : tensor<f64>
    %5 = named.full -0.0 : tensor<f64>
    %6 = named.full -inf : tensor<bf16>
    %7 = named.full nan : tensor<f16>
    %8 = named.full 1 : tensor<i1>
    %9 = named.rand seed 42 : tensor<2xf32>
    %10 = named.randn %arg0 seed ? : index -> tensor<2xf32>
    %11 = named.constant dense<[1, 200]> : tensor<2xui8, #named.dims<C>>
    return
  }
  func.func @naming(%arg0: tensor<2x3x4xf32, #named.dims<N, C, W>>) {
    %0 = named.rename %arg0 [B, *, W] : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3x4xf32>
    %1 = named.rename %arg0 [N -> C, 1 -> *] : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3x4xf32>
    %2 = named.refine_names %arg0 [N, ...] : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3x4xf32, #named.dims<N, C, W>>
    %3 = named.align_to %arg0 [C, ..., N] : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<3x4x2xf32>
    %4 = named.align_as %arg0, %3 : tensor<2x3x4xf32, #named.dims<N, C, W>>, tensor<3x4x2xf32> -> tensor<3x4x2xf32>
    %5 = named.permute %arg0 [W, *, 0, -2] : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<4x1x2x3xf32>
    %6 = named.transpose %arg0 [N, C] {note = "kept"} : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<3x2x4xf32>
    return
  }
  func.func @shape(%arg0: tensor<2x3x4xf32, #named.dims<N, C, W>>, %arg1: index) {
    %0 = named.flatten %arg0 [C, W] into F : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x12xf32>
    %1 = named.flatten %arg0 [N, ..., -1] into * : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<24xf32>
    %2 = named.unflatten %0, %arg1 F into [C = 3, * = ?, W = -1] : tensor<2x12xf32>, index -> tensor<2x3x?x?xf32>
    %3 = named.squeeze %arg0 : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3x4xf32, #named.dims<N, C, W>>
    %4 = named.squeeze %arg0 [C] : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3x4xf32, #named.dims<N, C, W>>
    %5 = named.expand %arg0, %arg1 to [?, 2, -1, -1] : tensor<2x3x4xf32, #named.dims<N, C, W>>, index -> tensor<?x2x3x4xf32>
    %6 = named.select %arg0 C at -1 : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x4xf32>
    %7 = named.slice %arg0, %arg1 -1 from 1 to ? step 2 : tensor<2x3x4xf32, #named.dims<N, C, W>>, index -> tensor<2x3x?xf32>
    %8 = named.diagonal %arg0 [C, W] offset -1 into D : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x2xf32>
    %9 = named.cat %arg0, %arg0 over [N] : tensor<2x3x4xf32, #named.dims<N, C, W>>, tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<4x3x4xf32>
    %10 = named.size %arg0 W : tensor<2x3x4xf32, #named.dims<N, C, W>> -> index
    return
  }
  func.func @arithmetic(%arg0: tensor<2x3x4xf32, #named.dims<N, C, W>>, %arg1: tensor<4x4xf32, #named.dims<W, K>>) {
    %0 = named.add %arg0, %arg0 : tensor<2x3x4xf32, #named.dims<N, C, W>>, tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3x4xf32, #named.dims<N, C, W>>
    %1 = named.gelu %arg0 tanh : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3x4xf32, #named.dims<N, C, W>>
    %2 = named.sum %arg0 over [C, 2] keepdim : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x1x1xf32>
    %3 = named.mean %arg0 : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<f32>
    %4 = named.var %arg0 over [N] correction 0.0 : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<3x4xf32>
    %5 = named.std %arg0 over [N] : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<3x4xf32>
    %result, %indices = named.max %arg0 over [W] : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3xf32>, tensor<2x3xi64>
    %6 = named.softmax %arg0 over [W] : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3x4xf32, #named.dims<N, C, W>>
    %7 = named.addmm %3, %arg0, %arg1 beta 0.5 alpha 2.0 : tensor<f32>, tensor<2x3x4xf32, #named.dims<N, C, W>>, tensor<4x4xf32, #named.dims<W, K>> -> tensor<2x3x4xf32>
    %8 = named.contract %arg0, %arg0 over [N, W = W] : tensor<2x3x4xf32, #named.dims<N, C, W>>, tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<3xf32>
    %9 = named.tensordot %arg0, %arg0 over [2 = 2, C] batch [0] : tensor<2x3x4xf32, #named.dims<N, C, W>>, tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2xf32>
    %10 = named.rename %arg0 [C -> Q] : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3x4xf32>
    %11 = named.cdist %arg0, %10 p inf : tensor<2x3x4xf32, #named.dims<N, C, W>>, tensor<2x3x4xf32> -> tensor<2x3x3xf32>
    return
  }
}

