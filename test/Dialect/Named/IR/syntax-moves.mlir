// Each form prints as it is written, survives bytecode, and erases to positions.
// RUN: named-opt %s > %t.text
// RUN: FileCheck %s < %t.text
// RUN: named-opt %s --mlir-print-op-generic | named-opt | diff %t.text -
// RUN: named-opt %s --emit-bytecode | named-opt | diff %t.text -
// RUN: named-opt %s --named-erase | FileCheck %s --check-prefix=ERASED

!x = tensor<2x3xf32, #named.dims<N, C>>
!h = tensor<5xi1, #named.dims<H>>

func.func @moves(%x: !x, %h: !h, %plain: tensor<2x3xf32>, %n: index) {
  // CHECK: named.movedim %arg0 [N] to [-1] :
  // ERASED: named.permute %arg0 [1, 0] :
  %0 = named.movedim %x [N] to [-1] : !x -> tensor<3x2xf32>
  // CHECK: named.align_tensors %arg0, %arg1 place 1 outer :
  // ERASED: named.permute %arg0 [*, 0, 1] :
  %1 = named.align_tensors %x, %h place 1 outer : !x, !h -> tensor<1x2x3xf32>
  // CHECK: named.unsqueeze %arg0 at C into U :
  // ERASED: named.permute %arg0 [0, *, 1] :
  %2 = named.unsqueeze %x at C into U : !x -> tensor<2x1x3xf32>
  // CHECK: named.stack %arg0, %arg2 at -1 into S :
  // ERASED: named.stack %arg0, %arg2 at 2 :
  %3 = named.stack %x, %plain at -1 into S : !x, tensor<2x3xf32> -> tensor<2x3x2xf32>
  // CHECK: named.reshape %arg2, %arg3 to [?, 1, -1] :
  %4 = named.reshape %plain, %n to [?, 1, -1] : tensor<2x3xf32>, index -> tensor<?x1x?xf32>
  // CHECK: named.flip %arg0 over [C, 0] :
  // ERASED: named.flip %arg0 over [1, 0] :
  %5 = named.flip %x over [C, 0] : !x -> !x
  // CHECK: named.roll %arg0, %arg3 over [C, N] by [?, -2] :
  // ERASED: named.roll %arg0, %arg3 over [1, 0] by [?, -2] :
  %6 = named.roll %x, %n over [C, N] by [?, -2] : !x, index -> !x
  // CHECK: named.roll %arg0 by [1] :
  %7 = named.roll %x by [1] : !x -> !x
  // CHECK: named.tril %arg0 :
  %8 = named.tril %x : !x -> !x
  // CHECK: named.triu %arg0, %arg3 diagonal ? :
  %9 = named.triu %x, %n diagonal ? : !x, index -> !x
  return
}

func.func @ranges(%n: index, %bound: tensor<f64>) {
  // CHECK: named.arange : tensor<3xi64, #named.dims<T>>
  %0 = named.arange : tensor<3xi64, #named.dims<T>>
  // CHECK: named.arange %arg0, %arg0 from ? step -2 : index, index -> tensor<?xf16>
  %1 = named.arange %n, %n from ? step -2 : index, index -> tensor<?xf16>
  // CHECK: named.eye %arg0 : index -> tensor<?x2xi1>
  %2 = named.eye %n : index -> tensor<?x2xi1>
  // CHECK: named.linspace %arg1, %arg1, %arg0 : tensor<f64>, tensor<f64>, index
  %3 = named.linspace %bound, %bound, %n : tensor<f64>, tensor<f64>, index -> tensor<?xf32>
  // CHECK: named.isclose %{{.*}} equal_nan :
  %4 = named.isclose %3, %3, %bound, %bound equal_nan
      : tensor<?xf32>, tensor<?xf32>, tensor<f64>, tensor<f64> -> tensor<?xi1>
  return
}
