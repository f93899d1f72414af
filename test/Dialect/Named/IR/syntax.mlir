// Each form prints as it is written, and survives the generic form and bytecode.
// RUN: named-opt %s > %t.text
// RUN: FileCheck %s < %t.text
// RUN: named-opt %t.text | diff %t.text -
// RUN: named-opt %s --mlir-print-op-generic | named-opt | diff %t.text -
// RUN: named-opt %s --emit-bytecode | named-opt | diff %t.text -
// RUN: named-opt %s --named-verify | diff %t.text -

!image = tensor<2x3x4xf32, #named.dims<N, C, W>>

// CHECK-LABEL: @names
// CHECK-SAME: tensor<?x3xf32, #named.dims<N, *>>
// CHECK-SAME: tensor<f32, #named.dims<>>
// CHECK-SAME: #named.dims<func, class, true, f32, i1, _, None, loc, x1>
// CHECK-SAME: tensor<2xf32, "other"> {named.dims = #named.dims<N>}
func.func @names(
    %a: tensor<?x3xf32, #named.dims<N, *>>, %b: tensor<f32, #named.dims<>>,
    %c: tensor<1x1x1x1x1x1x1x1x1xi8, #named.dims<func, class, true, f32, i1, _, None, loc, x1>>,
    %d: tensor<2xf32, "other"> {named.dims = #named.dims<N>}) {
  // CHECK: named.sum %{{.*}} over [func, class, true, f32, i1, _, None, loc, x1] :
  %0 = named.sum %c over [func, class, true, f32, i1, _, None, loc, x1]
      : tensor<1x1x1x1x1x1x1x1x1xi8, #named.dims<func, class, true, f32, i1, _, None, loc, x1>> -> tensor<i8>
  return
}

// CHECK-LABEL: @creation
func.func @creation(%n: index) {
  // CHECK-NEXT: named.zeros : tensor<2x3xf32, #named.dims<N, C>>
  %0 = named.zeros : tensor<2x3xf32, #named.dims<N, C>>
  // CHECK-NEXT: named.empty %arg0, %arg0 : index, index -> tensor<?x0x?xi1>
  %1 = named.empty %n, %n : index, index -> tensor<?x0x?xi1>
  // CHECK-NEXT: named.full %arg0 -9223372036854775808 : index -> tensor<?xi64>
  %2 = named.full %n -9223372036854775808 : index -> tensor<?xi64>
  // CHECK-NEXT: named.full 0.1 : tensor<f64>
  %3 = named.full 0.1 : tensor<f64>
  // CHECK-NEXT: named.full 1.0e+300 :
  %4 = named.full 1.0e300 : tensor<f64>
  // CHECK-NEXT: named.full -0.0 :
  %5 = named.full -0.0 : tensor<f64>
  // CHECK-NEXT: named.full -inf :
  %6 = named.full -inf : tensor<bf16>
  // CHECK-NEXT: named.full nan :
  %7 = named.full nan : tensor<f16>
  // CHECK-NEXT: named.full 1 : tensor<i1>
  %8 = named.full true : tensor<i1>
  // CHECK-NEXT: named.rand seed 42 : tensor<2xf32>
  %9 = named.rand seed 42 : tensor<2xf32>
  // CHECK-NEXT: named.randn %arg0 seed ? : index -> tensor<2xf32>
  %10 = named.randn %n seed ? : index -> tensor<2xf32>
  // CHECK-NEXT: named.constant dense<[1, 200]> : tensor<2xui8, #named.dims<C>>
  %11 = named.constant dense<[1, 200]> : tensor<2xui8, #named.dims<C>>
  return
}

// CHECK-LABEL: @naming
func.func @naming(%x: !image) {
  // CHECK-NEXT: named.rename %arg0 [B, *, W] : tensor<2x3x4xf32, #named.dims<N, C, W>> -> tensor<2x3x4xf32>
  %0 = named.rename %x [B, *, W] : !image -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.rename %arg0 [N -> C, 1 -> *] :
  %1 = named.rename %x [N -> C, 1 -> *] : !image -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.refine_names %arg0 [N, ...] :
  %2 = named.refine_names %x [N, ...] : !image -> !image
  // CHECK-NEXT: named.align_to %arg0 [C, ..., N] :
  %3 = named.align_to %x [C, ..., N] : !image -> tensor<3x4x2xf32>
  // CHECK-NEXT: named.align_as %arg0, %3 :
  %4 = named.align_as %x, %3 : !image, tensor<3x4x2xf32> -> tensor<3x4x2xf32>
  // CHECK-NEXT: named.permute %arg0 [W, *, 0, -2] :
  %5 = named.permute %x [W, *, 0, -2] : !image -> tensor<4x1x2x3xf32>
  // CHECK-NEXT: named.transpose %arg0 [N, C] {note = "kept"} :
  %6 = named.transpose %x [N, C] {note = "kept"} : !image -> tensor<3x2x4xf32>
  return
}

// CHECK-LABEL: @shape
func.func @shape(%x: !image, %n: index) {
  // CHECK-NEXT: named.flatten %arg0 [C, W] into F :
  %0 = named.flatten %x [C, W] into F : !image -> tensor<2x12xf32>
  // CHECK-NEXT: named.flatten %arg0 [N, ..., -1] into * :
  %1 = named.flatten %x [N, ..., -1] into * : !image -> tensor<24xf32>
  // CHECK-NEXT: named.unflatten %0, %arg1 F into [C = 3, * = ?, W = -1] :
  %2 = named.unflatten %0, %n F into [C = 3, * = ?, W = -1]
      : tensor<2x12xf32>, index -> tensor<2x3x?x?xf32>
  // CHECK-NEXT: named.squeeze %arg0 : tensor
  %3 = named.squeeze %x : !image -> !image
  // CHECK-NEXT: named.squeeze %arg0 [C] :
  %4 = named.squeeze %x [C] : !image -> !image
  // CHECK-NEXT: named.expand %arg0, %arg1 to [?, 2, -1, -1] :
  %5 = named.expand %x, %n to [?, 2, -1, -1] : !image, index -> tensor<?x2x3x4xf32>
  // CHECK-NEXT: named.select %arg0 C at -1 :
  %6 = named.select %x C at -1 : !image -> tensor<2x4xf32>
  // CHECK-NEXT: named.slice %arg0, %arg1 -1 from 1 to ? step 2 :
  %7 = named.slice %x, %n -1 from 1 to ? step 2 : !image, index -> tensor<2x3x?xf32>
  // CHECK-NEXT: named.diagonal %arg0 [C, W] offset -1 into D :
  %8 = named.diagonal %x [C, W] offset -1 into D : !image -> tensor<2x2xf32>
  // CHECK-NEXT: named.cat %arg0, %arg0 over [N] :
  %9 = named.cat %x, %x over [N] : !image, !image -> tensor<4x3x4xf32>
  // CHECK-NEXT: named.size %arg0 W : {{.*}} -> index
  %10 = named.size %x W : !image -> index
  return
}

// CHECK-LABEL: @arithmetic
func.func @arithmetic(%x: !image, %w: tensor<4x4xf32, #named.dims<W, K>>) {
  // CHECK-NEXT: named.add %arg0, %arg0 :
  %0 = named.add %x, %x : !image, !image -> !image
  // CHECK-NEXT: named.gelu %arg0 tanh :
  %1 = named.gelu %x tanh : !image -> !image
  // CHECK-NEXT: named.sum %arg0 over [C, 2] keepdim :
  %2 = named.sum %x over [C, 2] keepdim : !image -> tensor<2x1x1xf32>
  // CHECK-NEXT: named.mean %arg0 : tensor
  %3 = named.mean %x : !image -> tensor<f32>
  // CHECK-NEXT: named.var %arg0 over [N] correction 0.0 :
  %4 = named.var %x over [N] correction 0 : !image -> tensor<3x4xf32>
  // CHECK-NEXT: named.std %arg0 over [N] :
  %5 = named.std %x over [N] : !image -> tensor<3x4xf32>
  // CHECK-NEXT: named.max %arg0 over [W] : {{.*}} -> tensor<2x3xf32>, tensor<2x3xi64>
  %6:2 = named.max %x over [W] : !image -> tensor<2x3xf32>, tensor<2x3xi64>
  // CHECK-NEXT: named.softmax %arg0 over [W] :
  %7 = named.softmax %x over [W] : !image -> !image
  // CHECK-NEXT: named.addmm %3, %arg0, %arg1 beta 0.5 alpha 2.0 :
  %8 = named.addmm %3, %x, %w alpha 2 beta 0.5
      : tensor<f32>, !image, tensor<4x4xf32, #named.dims<W, K>> -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.contract %arg0, %arg0 over [N, W = W] :
  %9 = named.contract %x, %x over [N, W = W] : !image, !image -> tensor<3xf32>
  // CHECK-NEXT: named.tensordot %arg0, %arg0 over [2 = 2, C] batch [0] :
  %10 = named.tensordot %x, %x over [2 = 2, C] batch [0] : !image, !image -> tensor<2xf32>
  %y = named.rename %x [C -> Q] : !image -> tensor<2x3x4xf32>
  // CHECK: named.cdist %arg0, %{{.*}} p inf :
  %11 = named.cdist %x, %y p inf : !image, tensor<2x3x4xf32> -> tensor<2x3x3xf32>
  return
}

// CHECK-LABEL: @draws
func.func @draws(%x: !image, %p: tensor<f64>, %i: tensor<i64>, %n: index) {
  // CHECK-NEXT: named.normal %arg0, %arg1, %arg1 seed -3 :
  %0 = named.normal %x, %p, %p seed -3 : !image, tensor<f64>, tensor<f64> -> !image
  // CHECK-NEXT: named.dropout %arg0, %arg1, %arg3 seed ? :
  %1 = named.dropout %x, %p, %n seed ? : !image, tensor<f64>, index -> !image
  // CHECK-NEXT: named.randint %arg0, %arg2, %arg2 seed 1 unbounded :
  %2 = named.randint %x, %i, %i seed 1 unbounded : !image, tensor<i64>, tensor<i64> -> !image
  // CHECK-NEXT: named.polygamma %arg0 order 2 :
  %3 = named.polygamma %x order 2 : !image -> !image
  return
}

// CHECK-LABEL: @for_gradients
func.func @for_gradients(%x: !image, %i: tensor<2xi64>) {
  // CHECK-NEXT: named.lookup %arg0, %arg1 over [C] padding_idx -1 scale_grad_by_freq :
  %0 = named.lookup %x, %i over [C] padding_idx -1 scale_grad_by_freq : !image, tensor<2xi64> -> tensor<2x2x4xf32>
  // CHECK-NEXT: named.clamp %arg0, %arg0 min :
  %1 = named.clamp %x, %x min : !image, !image -> !image
  // CHECK-NEXT: named.clamp %arg0, %arg0 max :
  %2 = named.clamp %x, %x max : !image, !image -> !image
  return
}

// CHECK-LABEL: @lookups
func.func @lookups(%x: !image, %i: tensor<2xi64>, %all: tensor<2x3x4xi64>, %n: index) {
  // CHECK-NEXT: named.lookup %arg0, %arg1 over [C] wrap :
  %0 = named.lookup %x, %i over [C] wrap : !image, tensor<2xi64> -> tensor<2x2x4xf32>
  // CHECK-NEXT: named.index_select %arg0, %arg1 over [-1] :
  %1 = named.index_select %x, %i over [-1] : !image, tensor<2xi64> -> tensor<2x3x2xf32>
  // CHECK-NEXT: named.gather %arg0, %arg1 over [C] batch [N] :
  %2 = named.gather %x, %i over [C] batch [N] : !image, tensor<2xi64> -> tensor<2x4xf32>
  // CHECK-NEXT: named.scatter_add %arg0, %arg2, %arg0 over [W] :
  %3 = named.scatter_add %x, %all, %x over [W] : !image, tensor<2x3x4xi64>, !image -> !image
  // CHECK-NEXT: named.index_add %arg0, %arg1, %arg0 over [N] :
  %4 = named.index_add %x, %i, %x over [N] : !image, tensor<2xi64>, !image -> !image
  // CHECK-NEXT: named.one_hot %arg1, %arg3 classes ? into K :
  %5 = named.one_hot %i, %n classes ? into K : tensor<2xi64>, index -> tensor<2x?xi64>
  // CHECK-NEXT: named.sort %arg0 over [C] descending :
  %6 = named.sort %x over [C] descending : !image -> !image
  // CHECK-NEXT: named.topk %arg0 k 1 over [C] least :
  %7:2 = named.topk %x k 1 over [C] least : !image -> tensor<2x1x4xf32>, tensor<2x1x4xi64>
  // CHECK-NEXT: named.norm %arg0 over [C] keepdim p -inf :
  %8 = named.norm %x over [C] keepdim p -inf : !image -> tensor<2x1x4xf32>
  // CHECK-NEXT: named.einsum %arg0, %arg0 by "n...,n...->n" :
  %9 = named.einsum %x, %x by "n...,n...->n" : !image, !image -> tensor<2xf32>
  return
}

// CHECK-LABEL: @picking
func.func @picking(%x: !image, %n: index, %i: tensor<2xi64>, %v: tensor<f32>) {
  // CHECK-NEXT: named.kthvalue %arg0 k 2 over [C] keepdim :
  %0 = named.kthvalue %x k 2 over [C] keepdim : !image -> tensor<2x1x4xf32>
  // CHECK-NEXT: named.kthvalue %arg0, %arg1 k ? : {{.*}} -> tensor<f32>, tensor<i64>
  %1:2 = named.kthvalue %x, %n k ? : !image, index -> tensor<f32>, tensor<i64>
  // CHECK-NEXT: named.index_fill %arg0, %arg2, %arg3 over [W] :
  %2 = named.index_fill %x, %i, %v over [W] : !image, tensor<2xi64>, tensor<f32> -> !image
  // CHECK-NEXT: named.max_pool %arg0 over [W] window [2] :
  %3 = named.max_pool %x over [W] window [2] : !image -> tensor<2x3x2xf32>
  // CHECK-NEXT: named.max_pool %arg0 over [W, 1] window [2, 1] stride [3, 1] padding [1, 0] dilation [2, 1] ceil :
  %4 = named.max_pool %x over [W, 1] window [2, 1] stride [3, 1] padding [1, 0] dilation [2, 1] ceil
      : !image -> tensor<2x3x2xf32>
  return
}

!vector = tensor<3xf32, #named.dims<C>>
!kernel = tensor<2x3x5xf32, #named.dims<K, I, O>>

// CHECK-LABEL: @windows
func.func @windows(%x: !image, %w: !kernel, %v: tensor<f32>, %n: index,
                   %d: tensor<3x1x2xf32>, %b: !vector) {
  // CHECK-NEXT: named.avg_pool %arg0 over [W] window [2] stride [3] padding [1] ceil inside divisor -2 :
  %0 = named.avg_pool %x over [W] window [2] stride [3] padding [1] ceil inside divisor -2
      : !image -> tensor<2x3x2xf32>
  // CHECK-NEXT: named.adaptive_avg_pool %arg0, %arg3 over [W, 0] to [?, 1] :
  %1 = named.adaptive_avg_pool %x, %n over [W, 0] to [?, 1] : !image, index -> tensor<1x3x?xf32>
  // CHECK-NEXT: named.pad %arg0, %arg2, %arg3 over [W] before [-1] after [?] :
  %2 = named.pad %x, %v, %n over [W] before [-1] after [?]
      : !image, tensor<f32>, index -> tensor<2x3x?xf32>
  // CHECK-NEXT: named.conv %arg0, %arg1 over [W = K] channel [C = I] stride [2] padding [1] dilation [2] :
  %3 = named.conv %x, %w over [W = K] channel [C = I] stride [2] padding [1] dilation [2]
      : !image, !kernel -> tensor<2x5x2xf32>
  // CHECK-NEXT: named.conv %arg0, %arg4, %arg5 over [-1] same groups 3 :
  %4 = named.conv %x, %d, %b over [-1] same groups 3 : !image, tensor<3x1x2xf32>, !vector -> !image
  return
}

// CHECK-LABEL: @layers
func.func @layers(%x: !image, %c: !vector, %m: tensor<3x3xi1>, %t: tensor<2x4xi64>) {
  // CHECK-NEXT: named.layer_norm %arg0 over [C, W] :
  %0 = named.layer_norm %x over [C, W] : !image -> !image
  // CHECK-NEXT: named.layer_norm %arg0, %arg1, %arg1 over [1] sizes [3] eps 0.5 :
  %1 = named.layer_norm %x, %c, %c over [1] sizes [3] eps 0.5 : !image, !vector, !vector -> !image
  // CHECK-NEXT: named.batch_norm %arg0, %arg1, %arg1 channel [C] :
  %2 = named.batch_norm %x, %c, %c channel [C] : !image, !vector, !vector -> !image
  // CHECK-NEXT: named.attention %arg0, %arg0, %arg0, %arg2 scale 2.0 causal :
  %3 = named.attention %x, %x, %x, %m scale 2 causal : !image, !image, !image, tensor<3x3xi1> -> !image
  // CHECK-NEXT: named.mse_loss %arg0, %arg0 sum :
  %4 = named.mse_loss %x, %x sum : !image, !image -> tensor<f32>
  // CHECK-NEXT: named.cross_entropy %arg0, %arg3, %arg1 over [C] ignore -100 smoothing 0.5 mean :
  %5 = named.cross_entropy %x, %t, %c over [C] ignore -100 smoothing 0.5 mean
      : !image, tensor<2x4xi64>, !vector -> tensor<f32>
  return
}
