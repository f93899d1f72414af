// RUN: named-opt %s --named-decompose=strict > %t
// RUN: FileCheck %s < %t
// RUN: named-opt %t --named-verify=strict -o /dev/null

!x = tensor<?x3xf32, #named.dims<N, C>>
!half = tensor<?x3xf16, #named.dims<N, C>>
!c = tensor<3xf32, #named.dims<C>>
!mask = tensor<3xi1, #named.dims<C>>
!s = tensor<f32>

// CHECK-LABEL: @addcdiv
// CHECK-NEXT: %[[SCALED:.*]] = named.mul %arg3, %arg1
// CHECK-NEXT: %[[TERM:.*]] = named.div %[[SCALED]], %arg2
// CHECK-NEXT: %[[Y:.*]] = named.add %arg0, %[[TERM]] {{.*}} -> tensor<?x3xf32, #named.dims<N, C>>
// CHECK-NEXT: return %[[Y]]
func.func @addcdiv(%x: !x, %a: !x, %b: !c, %scale: !s) -> !x {
  %y = named.addcdiv %x, %a, %b, %scale : !x, !x, !c, !s -> !x
  return %y : !x
}

// CHECK-LABEL: @addcmul
// CHECK-NEXT: %[[SCALED:.*]] = named.mul %arg3, %arg1
// CHECK-NEXT: %[[TERM:.*]] = named.mul %[[SCALED]], %arg2
// CHECK-NEXT: %[[Y:.*]] = named.add %arg0, %[[TERM]]
// CHECK-NEXT: return %[[Y]]
func.func @addcmul(%x: !x, %a: !x, %b: !c, %scale: !s) -> !x {
  %y = named.addcmul %x, %a, %b, %scale : !x, !x, !c, !s -> !x
  return %y : !x
}

// CHECK-LABEL: @deg2rad
// CHECK-NEXT: %[[FACTOR:.*]] = named.full 0.0174532925
// CHECK-NEXT: named.mul %arg0, %[[FACTOR]]
func.func @deg2rad(%x: !x) -> !x {
  %y = named.deg2rad %x : !x -> !x
  return %y : !x
}

// CHECK-LABEL: @rad2deg
// CHECK-NEXT: %[[FACTOR:.*]] = named.full 57.295779513
// CHECK-NEXT: named.mul %arg0, %[[FACTOR]]
func.func @rad2deg(%x: !x) -> !x {
  %y = named.rad2deg %x : !x -> !x
  return %y : !x
}

// f16 is computed in f32, and rounded once.
// CHECK-LABEL: @frac
// CHECK-NEXT: %[[X:.*]] = named.cast %arg0 {{.*}} -> tensor<?x3xf32,
// CHECK-NEXT: %[[WHOLE:.*]] = named.trunc %[[X]]
// CHECK-NEXT: %[[Y:.*]] = named.sub %[[X]], %[[WHOLE]]
// CHECK-NEXT: named.cast %[[Y]] {{.*}} -> tensor<?x3xf16,
func.func @frac(%x: !half) -> !half {
  %y = named.frac %x : !half -> !half
  return %y : !half
}

// CHECK-LABEL: @leaky_relu
// CHECK-NEXT: %[[ZERO:.*]] = named.full 0.0
// CHECK-NEXT: %[[ABOVE:.*]] = named.gt %arg0, %[[ZERO]]
// CHECK-NEXT: %[[ONE:.*]] = named.full 1.0
// CHECK-NEXT: %[[SLOPE:.*]] = named.where %[[ABOVE]], %[[ONE]], %arg1
// CHECK-NEXT: named.mul %arg0, %[[SLOPE]]
func.func @leaky_relu(%x: !x, %slope: !s) -> !x {
  %y = named.leaky_relu %x, %slope : !x, !s -> !x
  return %y : !x
}

// CHECK-LABEL: @masked_fill
// CHECK-NEXT: named.where %arg1, %arg2, %arg0
func.func @masked_fill(%x: !x, %mask: !mask, %value: !s) -> !x {
  %y = named.masked_fill %x, %mask, %value : !x, !mask, !s -> !x
  return %y : !x
}

// CHECK-LABEL: @nan_to_num
// CHECK: %[[POSITIVE:.*]] = named.gt %arg0
// CHECK-NEXT: %[[BOUND:.*]] = named.where %[[POSITIVE]], %arg2, %arg3
// CHECK-NEXT: %[[INF:.*]] = named.isinf %arg0
// CHECK-NEXT: %[[FINITE:.*]] = named.where %[[INF]], %[[BOUND]], %arg0
// CHECK-NEXT: %[[NAN:.*]] = named.isnan %arg0
// CHECK-NEXT: named.where %[[NAN]], %arg1, %[[FINITE]]
func.func @nan_to_num(%x: !x, %nan: !s, %high: !s, %low: !s) -> !x {
  %y = named.nan_to_num %x, %nan, %high, %low : !x, !s, !s, !s -> !x
  return %y : !x
}

// CHECK-LABEL: @square
// CHECK-NEXT: named.mul %arg0, %arg0 {{.*}} -> tensor<3xi8>
func.func @square(%x: tensor<3xi8>) -> tensor<3xi8> {
  %y = named.square %x : tensor<3xi8> -> tensor<3xi8>
  return %y : tensor<3xi8>
}

// CHECK-LABEL: @threshold
// CHECK-NEXT: %[[LOW:.*]] = named.le %arg0, %arg1
// CHECK-NEXT: named.where %[[LOW]], %arg2, %arg0
func.func @threshold(%x: !x, %threshold: !s, %value: !s) -> !x {
  %y = named.threshold %x, %threshold, %value : !x, !s, !s -> !x
  return %y : !x
}

// CHECK-LABEL: @reciprocal
// CHECK-NEXT: %[[ONE:.*]] = named.full 1.0
// CHECK-NEXT: named.div %[[ONE]], %arg0
func.func @reciprocal(%x: !x) -> !x {
  %y = named.reciprocal %x : !x -> !x
  return %y : !x
}

// CHECK-LABEL: @tanhshrink
// CHECK-NEXT: %[[TANH:.*]] = named.tanh %arg0
// CHECK-NEXT: named.sub %arg0, %[[TANH]]
func.func @tanhshrink(%x: !x) -> !x {
  %y = named.tanhshrink %x : !x -> !x
  return %y : !x
}
