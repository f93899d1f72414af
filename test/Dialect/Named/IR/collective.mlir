// The syntax of the collective ops, and the names that their rules infer.
// RUN: named-opt %s > %t.text
// RUN: FileCheck %s < %t.text
// RUN: named-opt %t.text | diff %t.text -
// RUN: named-opt %s --mlir-print-op-generic | named-opt | diff %t.text -
// RUN: named-opt %s --emit-bytecode | named-opt | diff %t.text -
// RUN: named-opt %s --named-verify | diff %t.text -
// RUN: named-opt %s --named-infer | FileCheck %s --check-prefix=NAMES
// RUN: named-opt %s --named-erase | FileCheck %s --check-prefix=ERASED

!part = tensor<2x?xf32, #named.dims<N, C>>

// CHECK-LABEL: @reducing(
// NAMES-LABEL: @reducing(
func.func @reducing(%part: !part) {
  // CHECK-NEXT: named.all_reduce %arg0 by max : tensor<2x?xf32, #named.dims<N, C>> -> tensor<2x?xf32, #named.dims<N, C>>
  // NAMES: named.all_reduce {{.*}} -> tensor<2x?xf32, #named.dims<N, C>>{{$}}
  %0 = named.all_reduce %part by max : !part
  // CHECK-NEXT: named.all_reduce %arg0 by sum : {{.*}} -> tensor<2x?xf32>
  // NAMES: named.all_reduce {{.*}} -> tensor<2x?xf32, #named.dims<N, C>>{{$}}
  %1 = named.all_reduce %part by sum : !part -> tensor<2x?xf32>
  // CHECK-NEXT: named.all_reduce %arg0 by prod : {{.*}} -> tensor<2x?xf32>
  // NAMES: named.all_reduce {{.*}} -> tensor<2x?xf32, #named.dims<N, C>>{{$}}
  %2 = named.all_reduce %part by prod : !part -> tensor<2x?xf32>
  // CHECK-NEXT: named.all_reduce %arg0 by min : {{.*}} -> tensor<2x?xf32>
  // NAMES: named.all_reduce {{.*}} -> tensor<2x?xf32, #named.dims<N, C>>{{$}}
  %3 = named.all_reduce %part by min : !part -> tensor<2x?xf32>
  return
}

// CHECK-LABEL: @gathering(
// NAMES-LABEL: @gathering(
// ERASED-LABEL: @gathering(
func.func @gathering(%part: !part, %n: index) {
  // CHECK-NEXT: named.all_gather %arg0 over [C] size 5 : {{.*}} -> tensor<2x5xf32>
  // NAMES: named.all_gather {{.*}} -> tensor<2x5xf32, #named.dims<N, C>>{{$}}
  // ERASED: named.all_gather %arg0 over [1] size 5 :
  %0 = named.all_gather %part over [C] size 5 : !part -> tensor<2x5xf32>
  // CHECK-NEXT: named.all_gather %arg0, %arg1 over [-1] size ? : {{.*}} -> tensor<2x?xf32>
  // NAMES: named.all_gather {{.*}} -> tensor<2x?xf32, #named.dims<N, C>>{{$}}
  %1 = named.all_gather %part, %n over [-1] size ? : !part, index -> tensor<2x?xf32>
  return
}

// CHECK-LABEL: @generic_form(
func.func @generic_form(%x: tensor<2xf32>) {
  // CHECK-NEXT: named.all_reduce %arg0 by min :
  %0 = "named.all_reduce"(%x) <{by = "min"}> : (tensor<2xf32>) -> tensor<2xf32>
  return
}

// CHECK-LABEL: @job(
func.func @job(%n: index) {
  // CHECK: named.join program "a"{{$}}
  named.join program "a"
  // CHECK: named.join %arg0, %arg0 program "b" ranks 2
  named.join %n, %n program "b" ranks 2
  // CHECK: named.join %arg0, %{{.*}} program "c" : index, f32
  %half = arith.constant 0.5 : f32
  named.join %n, %half program "c" : index, f32
  // CHECK: %start, %length = named.part %arg0
  %start, %length = named.part %n
  return
}
