// RUN: named-opt %s --named-lower-elementwise | FileCheck %s

// CHECK: linalg.generic
// CHECK: math.exp %{{.*}} : f32
// CHECK: arith.select %arg1, {{.*}} : tensor<?xf32>
func.func @f(%x: tensor<?xf32>, %c: i1) -> tensor<?xf32> {
  %e = math.exp %x : tensor<?xf32>
  %y = arith.select %c, %e, %x : tensor<?xf32>
  return %y : tensor<?xf32>
}
