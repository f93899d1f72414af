// RUN: named-opt %s --named-make-signless | FileCheck %s

// CHECK: @constant(%arg0: i16) -> tensor<2xi8>
// CHECK: memref.global {{.*}} memref<2xi8> = dense<[-1, 1]>
func.func private @constant(%x: si16) -> tensor<2xui8> {
  %y = tensor.empty() : tensor<2xui8>
  return %y : tensor<2xui8>
}
memref.global constant @bytes : memref<2xui8> = dense<[255, 1]>
