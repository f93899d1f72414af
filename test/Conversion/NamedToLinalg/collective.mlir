// RUN: named-opt %s --convert-named-to-linalg --mlir-print-local-scope | FileCheck %s --implicit-check-not=named.dims

!x = tensor<4xf32, #named.dims<C>>

// CHECK-LABEL: @all_reduce
// CHECK: call @[[REDUCE:named_rt_all_reduce.[0-9]+]](%arg0)
func.func @all_reduce(%x: !x) -> !x {
  %y = named.all_reduce %x by sum : !x -> !x
  return %y : !x
}

// Other ranks wait for the call even if its result is empty.
// CHECK-LABEL: @empty
// CHECK: call @named_rt_all_reduce
func.func @empty(%x: tensor<0xf32>) -> tensor<0xf32> {
  %y = named.all_reduce %x by sum : tensor<0xf32> -> tensor<0xf32>
  return %y : tensor<0xf32>
}

// CHECK: func.func private @[[REDUCE]]({{.*}} attributes {by = "sum", element = "f32"}
