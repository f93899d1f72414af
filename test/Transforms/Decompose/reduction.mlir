// RUN: named-opt %s --named-decompose=strict > %t
// RUN: FileCheck %s < %t
// RUN: named-opt %t --named-verify=strict -o /dev/null

!x = tensor<2x?xf32, #named.dims<N, C>>
!n = tensor<2xf32, #named.dims<N>>
!column = tensor<2x1xf32, #named.dims<N, C>>

// CHECK-LABEL: @mean
// CHECK-NEXT: named.size %arg0
// CHECK: %[[COUNT:.*]] = named.cast {{.*}} -> tensor<f32>
// CHECK-NEXT: %[[SUM:.*]] = named.sum %arg0 over [C] :
// CHECK-NEXT: named.div %[[SUM]], %[[COUNT]]
func.func @mean(%x: !x) -> !n {
  %y = named.mean %x over [C] : !x -> !n
  return %y : !n
}

// CHECK-LABEL: @var
// CHECK: %[[X:.*]] = named.cast %arg0 {{.*}} -> tensor<2x?xf64,
// CHECK: %[[DEGREES:.*]] = named.maximum
// CHECK: %[[SUM:.*]] = named.sum %[[X]] over [C] keepdim
// CHECK-NEXT: %[[MEAN:.*]] = named.div %[[SUM]]
// CHECK-NEXT: %[[GAP:.*]] = named.sub %[[X]], %[[MEAN]]
// CHECK-NEXT: %[[SQUARES:.*]] = named.mul %[[GAP]], %[[GAP]]
// CHECK-NEXT: %[[TOTAL:.*]] = named.sum %[[SQUARES]] over [C] keepdim
// CHECK-NEXT: %[[Y:.*]] = named.div %[[TOTAL]], %[[DEGREES]]
// CHECK-NEXT: named.cast %[[Y]] {{.*}} -> tensor<2x1xf32,
func.func @var(%x: !x) -> !column {
  %y = named.var %x over [C] keepdim : !x -> !column
  return %y : !column
}

// CHECK-LABEL: @std
// CHECK-COUNT-2: named.sum %{{.*}} over [N, C]
// CHECK: %[[Y:.*]] = named.sqrt {{.*}} -> tensor<f64>
// CHECK-NEXT: named.cast %[[Y]]
func.func @std(%x: !x) -> tensor<f32> {
  %y = named.std %x : !x -> tensor<f32>
  return %y : tensor<f32>
}

// CHECK-LABEL: @nansum
// CHECK: %[[NAN:.*]] = named.isnan %arg0
// CHECK: %[[TERM:.*]] = named.where %[[NAN]], %{{.*}}, %arg0
// CHECK-NEXT: named.sum %[[TERM]] over [C] :
func.func @nansum(%x: !x) -> !n {
  %y = named.nansum %x over [C] : !x -> !n
  return %y : !n
}

// CHECK-LABEL: @norm
// CHECK-NEXT: %[[SQUARES:.*]] = named.mul %arg0, %arg0
// CHECK-NEXT: %[[SUM:.*]] = named.sum %[[SQUARES]] over [C] :
// CHECK-NEXT: named.sqrt %[[SUM]]
func.func @norm(%x: !x) -> !n {
  %y = named.norm %x over [C] : !x -> !n
  return %y : !n
}

// CHECK-LABEL: @infinity_norm
// CHECK-NEXT: %[[SIZE:.*]] = named.abs %arg0
// CHECK-NEXT: named.max %[[SIZE]] over [C] keepdim
func.func @infinity_norm(%x: !x) -> !column {
  %y = named.norm %x over [C] keepdim p inf : !x -> !column
  return %y : !column
}

// CHECK-LABEL: @pdist(
// CHECK: %[[ALL:.*]] = named.cdist {{.*}} p 1.0 by_differences
// CHECK: named.masked_select %[[ALL]]
func.func @pdist(%x: !x) -> tensor<1xf32> {
  %y = named.pdist %x p 1.0 : !x -> tensor<1xf32>
  return %y : tensor<1xf32>
}
