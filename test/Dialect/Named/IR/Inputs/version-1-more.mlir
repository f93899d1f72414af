// The ops with attributes that version-1.mlir lacks.

!x = tensor<?x4xf32, #named.dims<N, C>>

func.func @main(%arg0: !x, %arg1: tensor<4xi1, #named.dims<C>>, %arg2: tensor<1xi64>, %arg3: index, %arg4: index, %arg5: index, %arg6: index) {
  %0 = named.size %arg0 N : !x -> index
  %1 = named.narrow %arg0 C from 1 length 2 : !x -> tensor<?x2xf32, #named.dims<N, C>>
  %c1 = arith.constant 1 : index
  %2 = arith.subi %0, %c1 : index
  %3 = named.narrow %arg0, %2 N from 1 length ? : !x, index -> !x
  %4 = named.polygamma %arg0 order 2 : !x -> !x
  %5 = named.full 0.5 : tensor<f32>
  %6 = named.full 1 : tensor<f32>
  %7 = named.threshold %arg0, %5, %6 : !x, tensor<f32>, tensor<f32> -> !x
  %8 = named.full 2 : tensor<f32>
  %9 = named.addcmul %arg0, %arg0, %arg0, %8 : !x, !x, !x, tensor<f32> -> !x
  %10 = named.full 0.5 : tensor<f64>
  %11 = named.bernoulli %arg0, %10, %arg3 seed ? : !x, tensor<f64>, index -> !x
  %12 = named.full 0 : tensor<f64>
  %13 = named.full 1 : tensor<f64>
  %14 = named.normal %arg0, %12, %13, %arg4 seed ? : !x, tensor<f64>, tensor<f64>, index -> !x
  %15 = named.assign %arg0, %14 : !x, !x -> !x
  %16 = named.full 0 : tensor<i64>
  %17 = named.full 0 : tensor<i64>
  %18 = named.randint %arg0, %16, %17, %arg5 seed ? unbounded : !x, tensor<i64>, tensor<i64>, index -> !x
  %19 = named.assign %arg0, %18 : !x, !x -> !x
  %20 = named.full 1 : tensor<i64>
  %21 = named.full 5 : tensor<i64>
  %22 = named.randint %arg0, %20, %21, %arg6 seed ? : !x, tensor<i64>, tensor<i64>, index -> !x
  %23 = named.assign %arg0, %22 : !x, !x -> !x
  %c2 = arith.constant 2 : index
  %result, %indices = named.kthvalue %arg0, %c2 k ? over [C] keepdim : !x, index -> tensor<?x1xf32, #named.dims<N, C>>, tensor<?x1xi64, #named.dims<N, C>>
  %result_0, %indices_1 = named.median %arg0 over [C] : !x -> tensor<?xf32, #named.dims<N>>, tensor<?xi64, #named.dims<N>>
  %result_2 = named.nanmedian %arg0 : !x -> tensor<f32>
  %result_3, %indices_4 = named.mode %arg0 over [-1] : !x -> tensor<?xf32, #named.dims<N>>, tensor<?xi64, #named.dims<N>>
  %result_5, %indices_6 = named.cummax %arg0 over [C] : !x -> !x, tensor<?x4xi64, #named.dims<N, C>>
  %24 = named.cumprod %arg0 over [0] : !x -> !x
  %25 = named.logcumsumexp %arg0 over [C] : !x -> !x
  %26 = named.any %arg1 over [C] keepdim : tensor<4xi1, #named.dims<C>> -> tensor<1xi1, #named.dims<C>>
  %27 = named.all %arg1 : tensor<4xi1, #named.dims<C>> -> tensor<i1>
  %28 = named.full 1 : tensor<f32>
  %29 = named.masked_fill %arg0, %arg1, %28 : !x, tensor<4xi1, #named.dims<C>>, tensor<f32> -> !x
  %30 = named.masked_select %arg0, %arg1 : !x, tensor<4xi1, #named.dims<C>> -> tensor<?xf32>
  %31 = named.full 0 : tensor<f32>
  %32 = named.index_fill %arg0, %arg2, %31 over [C] : !x, tensor<1xi64>, tensor<f32> -> !x
  %result_7, %indices_8 = named.max_pool %arg0 over [-1] window [2] stride [1] padding [1] dilation [2] ceil : !x -> !x, tensor<?x4xi64, #named.dims<N, C>>
  return
}
