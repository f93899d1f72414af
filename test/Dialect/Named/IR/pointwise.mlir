// The syntax of the pointwise ops, and the names that their rules infer.
// RUN: named-opt %s > %t.text
// RUN: FileCheck %s < %t.text
// RUN: named-opt %t.text | diff %t.text -
// RUN: named-opt %s --mlir-print-op-generic | named-opt | diff %t.text -
// RUN: named-opt %s --emit-bytecode | named-opt | diff %t.text -
// RUN: named-opt %s --named-verify | diff %t.text -
// RUN: named-opt %s --named-infer | FileCheck %s --check-prefix=NAMES

!nc = tensor<2x3xf32, #named.dims<N, C>>
!mask = tensor<3xi1, #named.dims<C>>
!xi = tensor<2x3x4xi32, #named.dims<N, C, W>>
!x = tensor<2x3x4xf32, #named.dims<N, C, W>>
!partial = tensor<2x3xf32, #named.dims<N, *>>
!unit = tensor<2x1xf32, #named.dims<N, C>>
!c = tensor<3xf32, #named.dims<C>>
!partial_ints = tensor<2x3xi32, #named.dims<N, *>>
!ci = tensor<3xi32, #named.dims<C>>

// CHECK-LABEL: @one_type(
// NAMES-LABEL: @one_type(
func.func @one_type(%nc: !nc, %mask: !mask) {
  // CHECK-NEXT: named.tanh %arg0 : tensor<2x3xf32, #named.dims<N, C>> -> tensor<2x3xf32, #named.dims<N, C>>
  // NAMES: named.tanh {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %0 = named.tanh %nc : !nc
  // CHECK-NEXT: named.add %arg0, %arg0 : tensor<2x3xf32, #named.dims<N, C>>, tensor<2x3xf32, #named.dims<N, C>> -> tensor<2x3xf32, #named.dims<N, C>>
  // NAMES: named.add {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %1 = named.add %nc, %nc : !nc
  // CHECK-NEXT: named.clamp %arg0, %arg0, %arg0 : tensor<2x3xf32, #named.dims<N, C>>, tensor<2x3xf32, #named.dims<N, C>>, tensor<2x3xf32, #named.dims<N, C>> -> tensor<2x3xf32, #named.dims<N, C>>
  // NAMES: named.clamp {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %2 = named.clamp %nc, %nc, %nc : !nc
  // CHECK-NEXT: named.clamp %arg0, %arg0 min : tensor<2x3xf32, #named.dims<N, C>>, tensor<2x3xf32, #named.dims<N, C>> -> tensor<2x3xf32, #named.dims<N, C>>
  // NAMES: named.clamp {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %3 = named.clamp %nc, %nc min : !nc
  // CHECK-NEXT: named.gelu %arg0 tanh : tensor<2x3xf32, #named.dims<N, C>> -> tensor<2x3xf32, #named.dims<N, C>>
  // NAMES: named.gelu {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %4 = named.gelu %nc tanh : !nc
  // CHECK-NEXT: named.where %arg1, %arg1, %arg1 : tensor<3xi1, #named.dims<C>>, tensor<3xi1, #named.dims<C>>, tensor<3xi1, #named.dims<C>> -> tensor<3xi1, #named.dims<C>>
  // NAMES: named.where {{.*}} -> tensor<3xi1, #named.dims<C>>{{$}}
  %5 = named.where %mask, %mask, %mask : !mask
  return
}

// CHECK-LABEL: @unary(
// NAMES-LABEL: @unary(
func.func @unary(%nc: !nc, %xi: !xi, %x: !x, %partial: !partial) {
  // CHECK-NEXT: named.abs %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.abs {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %0 = named.abs %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.neg %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.neg {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %1 = named.neg %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.sign %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.sign {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %2 = named.sign %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.square %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.square {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %3 = named.square %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.relu %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.relu {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %4 = named.relu %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.reciprocal %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.reciprocal {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %5 = named.reciprocal %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.sqrt %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.sqrt {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %6 = named.sqrt %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.rsqrt %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.rsqrt {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %7 = named.rsqrt %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.exp %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.exp {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %8 = named.exp %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.exp2 %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.exp2 {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %9 = named.exp2 %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.expm1 %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.expm1 {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %10 = named.expm1 %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.log %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.log {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %11 = named.log %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.log2 %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.log2 {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %12 = named.log2 %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.log10 %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.log10 {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %13 = named.log10 %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.log1p %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.log1p {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %14 = named.log1p %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.sin %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.sin {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %15 = named.sin %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.cos %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.cos {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %16 = named.cos %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.tan %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.tan {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %17 = named.tan %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.asin %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.asin {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %18 = named.asin %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.acos %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.acos {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %19 = named.acos %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.atan %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.atan {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %20 = named.atan %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.sinh %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.sinh {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %21 = named.sinh %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.cosh %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.cosh {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %22 = named.cosh %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.tanh %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.tanh {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %23 = named.tanh %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.asinh %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.asinh {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %24 = named.asinh %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.acosh %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.acosh {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %25 = named.acosh %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.atanh %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.atanh {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %26 = named.atanh %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.erf %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.erf {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %27 = named.erf %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.erfc %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.erfc {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %28 = named.erfc %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.sigmoid %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.sigmoid {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %29 = named.sigmoid %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.softsign %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.softsign {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %30 = named.softsign %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.tanhshrink %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.tanhshrink {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %31 = named.tanhshrink %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.deg2rad %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.deg2rad {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %32 = named.deg2rad %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.rad2deg %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.rad2deg {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %33 = named.rad2deg %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.erfinv %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.erfinv {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %34 = named.erfinv %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.i0 %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.i0 {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %35 = named.i0 %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.i1 %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.i1 {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %36 = named.i1 %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.lgamma %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.lgamma {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %37 = named.lgamma %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.digamma %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.digamma {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %38 = named.digamma %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.ceil %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.ceil {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %39 = named.ceil %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.floor %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.floor {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %40 = named.floor %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.round %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.round {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %41 = named.round %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.trunc %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.trunc {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %42 = named.trunc %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.frac %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.frac {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %43 = named.frac %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.gelu %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.gelu {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %44 = named.gelu %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.silu %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.silu {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %45 = named.silu %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.detach %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.detach {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %46 = named.detach %nc : !nc -> tensor<2x3xf32>
  // CHECK-NEXT: named.bitwise_not %arg1 : {{.*}} -> tensor<2x3x4xi32>
  // NAMES: named.bitwise_not {{.*}} -> tensor<2x3x4xi32, #named.dims<N, C, W>>{{$}}
  %47 = named.bitwise_not %xi : !xi -> tensor<2x3x4xi32>
  // CHECK-NEXT: named.gelu %arg2 tanh : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.gelu {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %48 = named.gelu %x tanh : !x -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.polygamma %arg2 order 2 : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.polygamma {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %49 = named.polygamma %x order 2 : !x -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.cast %arg3 : {{.*}} -> tensor<2x3xi8>
  // NAMES: named.cast {{.*}} -> tensor<2x3xi8, #named.dims<N, *>>{{$}}
  %50 = named.cast %partial : !partial -> tensor<2x3xi8>
  // CHECK-NEXT: named.logical_not %arg0 : {{.*}} -> tensor<2x3xi1>
  // NAMES: named.logical_not {{.*}} -> tensor<2x3xi1, #named.dims<N, C>>{{$}}
  %51 = named.logical_not %nc : !nc -> tensor<2x3xi1>
  // CHECK-NEXT: named.signbit %arg0 : {{.*}} -> tensor<2x3xi1>
  // NAMES: named.signbit {{.*}} -> tensor<2x3xi1, #named.dims<N, C>>{{$}}
  %52 = named.signbit %nc : !nc -> tensor<2x3xi1>
  // CHECK-NEXT: named.isnan %arg0 : {{.*}} -> tensor<2x3xi1>
  // NAMES: named.isnan {{.*}} -> tensor<2x3xi1, #named.dims<N, C>>{{$}}
  %53 = named.isnan %nc : !nc -> tensor<2x3xi1>
  // CHECK-NEXT: named.isinf %arg0 : {{.*}} -> tensor<2x3xi1>
  // NAMES: named.isinf {{.*}} -> tensor<2x3xi1, #named.dims<N, C>>{{$}}
  %54 = named.isinf %nc : !nc -> tensor<2x3xi1>
  // CHECK-NEXT: named.isfinite %arg0 : {{.*}} -> tensor<2x3xi1>
  // NAMES: named.isfinite {{.*}} -> tensor<2x3xi1, #named.dims<N, C>>{{$}}
  %55 = named.isfinite %nc : !nc -> tensor<2x3xi1>
  return
}

// CHECK-LABEL: @binary(
// NAMES-LABEL: @binary(
func.func @binary(%x: !x, %unit: !unit, %c: !c, %v: tensor<f32>, %plain: tensor<2x3xf32>, %partial: !partial, %partial_ints: !partial_ints, %ci: !ci) {
  // CHECK-NEXT: named.add %arg0, %arg0 : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.add {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %0 = named.add %x, %x : !x, !x -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.mul %arg1, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.mul {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %1 = named.mul %unit, %c : !unit, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.mul %arg3, %arg4 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.mul {{.*}} -> tensor<2x3xf32>{{$}}
  %2 = named.mul %v, %plain : tensor<f32>, tensor<2x3xf32> -> tensor<2x3xf32>
  // CHECK-NEXT: named.add %arg5, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.add {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %3 = named.add %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.sub %arg5, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.sub {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %4 = named.sub %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.mul %arg5, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.mul {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %5 = named.mul %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.div %arg5, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.div {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %6 = named.div %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.floor_divide %arg5, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.floor_divide {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %7 = named.floor_divide %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.remainder %arg5, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.remainder {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %8 = named.remainder %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.trunc_divide %arg5, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.trunc_divide {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %9 = named.trunc_divide %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.fmod %arg5, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.fmod {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %10 = named.fmod %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.copysign %arg5, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.copysign {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %11 = named.copysign %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.pow %arg5, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.pow {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %12 = named.pow %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.atan2 %arg5, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.atan2 {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %13 = named.atan2 %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.hypot %arg5, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.hypot {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %14 = named.hypot %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.logaddexp %arg5, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.logaddexp {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %15 = named.logaddexp %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.logaddexp2 %arg5, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.logaddexp2 {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %16 = named.logaddexp2 %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.igamma %arg5, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.igamma {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %17 = named.igamma %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.igammac %arg5, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.igammac {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %18 = named.igammac %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.maximum %arg5, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.maximum {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %19 = named.maximum %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.minimum %arg5, %arg2 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.minimum {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %20 = named.minimum %partial, %c : !partial, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.bitwise_and %arg6, %arg7 : {{.*}} -> tensor<2x3xi32>
  // NAMES: named.bitwise_and {{.*}} -> tensor<2x3xi32, #named.dims<N, C>>{{$}}
  %21 = named.bitwise_and %partial_ints, %ci : !partial_ints, !ci -> tensor<2x3xi32>
  // CHECK-NEXT: named.bitwise_or %arg6, %arg7 : {{.*}} -> tensor<2x3xi32>
  // NAMES: named.bitwise_or {{.*}} -> tensor<2x3xi32, #named.dims<N, C>>{{$}}
  %22 = named.bitwise_or %partial_ints, %ci : !partial_ints, !ci -> tensor<2x3xi32>
  // CHECK-NEXT: named.bitwise_xor %arg6, %arg7 : {{.*}} -> tensor<2x3xi32>
  // NAMES: named.bitwise_xor {{.*}} -> tensor<2x3xi32, #named.dims<N, C>>{{$}}
  %23 = named.bitwise_xor %partial_ints, %ci : !partial_ints, !ci -> tensor<2x3xi32>
  // CHECK-NEXT: named.eq %arg5, %arg2 : {{.*}} -> tensor<2x3xi1>
  // NAMES: named.eq {{.*}} -> tensor<2x3xi1, #named.dims<N, C>>{{$}}
  %24 = named.eq %partial, %c : !partial, !c -> tensor<2x3xi1>
  // CHECK-NEXT: named.ne %arg5, %arg2 : {{.*}} -> tensor<2x3xi1>
  // NAMES: named.ne {{.*}} -> tensor<2x3xi1, #named.dims<N, C>>{{$}}
  %25 = named.ne %partial, %c : !partial, !c -> tensor<2x3xi1>
  // CHECK-NEXT: named.lt %arg5, %arg2 : {{.*}} -> tensor<2x3xi1>
  // NAMES: named.lt {{.*}} -> tensor<2x3xi1, #named.dims<N, C>>{{$}}
  %26 = named.lt %partial, %c : !partial, !c -> tensor<2x3xi1>
  // CHECK-NEXT: named.le %arg5, %arg2 : {{.*}} -> tensor<2x3xi1>
  // NAMES: named.le {{.*}} -> tensor<2x3xi1, #named.dims<N, C>>{{$}}
  %27 = named.le %partial, %c : !partial, !c -> tensor<2x3xi1>
  // CHECK-NEXT: named.gt %arg5, %arg2 : {{.*}} -> tensor<2x3xi1>
  // NAMES: named.gt {{.*}} -> tensor<2x3xi1, #named.dims<N, C>>{{$}}
  %28 = named.gt %partial, %c : !partial, !c -> tensor<2x3xi1>
  // CHECK-NEXT: named.ge %arg5, %arg2 : {{.*}} -> tensor<2x3xi1>
  // NAMES: named.ge {{.*}} -> tensor<2x3xi1, #named.dims<N, C>>{{$}}
  %29 = named.ge %partial, %c : !partial, !c -> tensor<2x3xi1>
  // CHECK-NEXT: named.logical_and %arg5, %arg2 : {{.*}} -> tensor<2x3xi1>
  // NAMES: named.logical_and {{.*}} -> tensor<2x3xi1, #named.dims<N, C>>{{$}}
  %30 = named.logical_and %partial, %c : !partial, !c -> tensor<2x3xi1>
  // CHECK-NEXT: named.logical_or %arg5, %arg2 : {{.*}} -> tensor<2x3xi1>
  // NAMES: named.logical_or {{.*}} -> tensor<2x3xi1, #named.dims<N, C>>{{$}}
  %31 = named.logical_or %partial, %c : !partial, !c -> tensor<2x3xi1>
  // CHECK-NEXT: named.logical_xor %arg5, %arg2 : {{.*}} -> tensor<2x3xi1>
  // NAMES: named.logical_xor {{.*}} -> tensor<2x3xi1, #named.dims<N, C>>{{$}}
  %32 = named.logical_xor %partial, %c : !partial, !c -> tensor<2x3xi1>
  return
}

// CHECK-LABEL: @with_parameters(
// NAMES-LABEL: @with_parameters(
func.func @with_parameters(%nc: !nc, %v: tensor<f32>, %partial: !partial, %c: !c, %x: !x, %p: tensor<f64>, %mask: !mask, %plain: tensor<2x3xf32>) {
  // CHECK-NEXT: named.elu %arg0, %arg1 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.elu {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %0 = named.elu %nc, %v : !nc, tensor<f32> -> tensor<2x3xf32>
  // CHECK-NEXT: named.leaky_relu %arg0, %arg1 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.leaky_relu {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %1 = named.leaky_relu %nc, %v : !nc, tensor<f32> -> tensor<2x3xf32>
  // CHECK-NEXT: named.logit %arg0, %arg1 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.logit {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %2 = named.logit %nc, %v : !nc, tensor<f32> -> tensor<2x3xf32>
  // CHECK-NEXT: named.softplus %arg2, %arg1, %arg3 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.softplus {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %3 = named.softplus %partial, %v, %c : !partial, tensor<f32>, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.hardtanh %arg2, %arg1, %arg3 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.hardtanh {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %4 = named.hardtanh %partial, %v, %c : !partial, tensor<f32>, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.threshold %arg2, %arg1, %arg3 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.threshold {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %5 = named.threshold %partial, %v, %c : !partial, tensor<f32>, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.lerp %arg2, %arg1, %arg3 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.lerp {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %6 = named.lerp %partial, %v, %c : !partial, tensor<f32>, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.clamp %arg2, %arg1, %arg3 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.clamp {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %7 = named.clamp %partial, %v, %c : !partial, tensor<f32>, !c -> tensor<2x3xf32>
  // CHECK-NEXT: named.addcmul %arg2, %arg3, %arg1, %arg1 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.addcmul {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %8 = named.addcmul %partial, %c, %v, %v : !partial, !c, tensor<f32>, tensor<f32> -> tensor<2x3xf32>
  // CHECK-NEXT: named.addcdiv %arg2, %arg3, %arg1, %arg1 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.addcdiv {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %9 = named.addcdiv %partial, %c, %v, %v : !partial, !c, tensor<f32>, tensor<f32> -> tensor<2x3xf32>
  // CHECK-NEXT: named.nan_to_num %arg2, %arg3, %arg1, %arg1 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.nan_to_num {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %10 = named.nan_to_num %partial, %c, %v, %v : !partial, !c, tensor<f32>, tensor<f32> -> tensor<2x3xf32>
  // CHECK-NEXT: named.clamp %arg4, %arg4 min : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.clamp {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %11 = named.clamp %x, %x min : !x, !x -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.clamp %arg4, %arg4 max : {{.*}} -> tensor<2x3x4xf32>
  // NAMES: named.clamp {{.*}} -> tensor<2x3x4xf32, #named.dims<N, C, W>>{{$}}
  %12 = named.clamp %x, %x max : !x, !x -> tensor<2x3x4xf32>
  // CHECK-NEXT: named.isclose %arg2, %arg3, %arg5, %arg5 equal_nan : {{.*}} -> tensor<2x3xi1>
  // NAMES: named.isclose {{.*}} -> tensor<2x3xi1, #named.dims<N, C>>{{$}}
  %13 = named.isclose %partial, %c, %p, %p equal_nan : !partial, !c, tensor<f64>, tensor<f64> -> tensor<2x3xi1>
  // CHECK-NEXT: named.where %arg6, %arg2, %arg1 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.where {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %14 = named.where %mask, %partial, %v : !mask, !partial, tensor<f32> -> tensor<2x3xf32>
  // CHECK-NEXT: named.masked_fill %arg2, %arg6, %arg1 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.masked_fill {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %15 = named.masked_fill %partial, %mask, %v : !partial, !mask, tensor<f32> -> tensor<2x3xf32>
  // CHECK-NEXT: named.assign %arg7, %arg0 : {{.*}} -> tensor<2x3xf32>
  // NAMES: named.assign {{.*}} -> tensor<2x3xf32, #named.dims<N, C>>{{$}}
  %16 = named.assign %plain, %nc : tensor<2x3xf32>, !nc -> tensor<2x3xf32>
  return
}

// CHECK-LABEL: @checking(
// NAMES-LABEL: @checking(
func.func @checking(%x: tensor<2x4xf32>, %c: tensor<4xi1, #named.dims<W>>) {
  // CHECK-NEXT: named.require %arg0, %arg1 else "needs luck" : {{.*}}tensor<2x4xf32>
  // NAMES: named.require {{.*}}tensor<2x4xf32, #named.dims<*, W>>{{$}}
  %0 = named.require %x, %c else "needs luck" : tensor<2x4xf32>, tensor<4xi1, #named.dims<W>> -> tensor<2x4xf32>
  return
}
