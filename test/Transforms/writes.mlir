// REQUIRES: compiler
// RUN: named-opt %s --named-grad='value as=both' | FileCheck %s --check-prefix=GRAD
// RUN: not named-opt %s --named-grad 2>&1 | FileCheck %s --check-prefix=LOST
// RUN: named-opt %s --named-vmap='dim=B' | FileCheck %s --check-prefix=VMAP
// RUN: not named-opt %s --named-vmap='dim=B argnums=0' 2>&1 | FileCheck %s --check-prefix=SHARED

// GRAD: @both({{.*}} -> (tensor<f32>, tensor<3xf32> {named.writes = 1 : i64}, tensor<3xf32>)
// LOST: writes argument #1, so its results must stay; use 'value'
// VMAP: tensor<?x3xf32, #named.dims<B, *>> {named.writes = 1 : i64})
// SHARED: would write 'tensor<?x3xf32, #named.dims<B, *>>' into argument #1 of type 'tensor<3xf32>'
func.func @main(%x: tensor<3xf32>, %seen: tensor<3xf32>) -> (tensor<f32>, tensor<3xf32> {named.writes = 1}) {
  %loss = named.sum %x over [0] : tensor<3xf32> -> tensor<f32>
  %new = named.add %seen, %x : tensor<3xf32>, tensor<3xf32> -> tensor<3xf32>
  return %loss, %new : tensor<f32>, tensor<3xf32>
}
