// RUN: named-opt %s --named-outline-linalg | FileCheck %s

!m = memref<4xf32>

// CHECK-COUNT-17: call @loops0(%arg0, %arg1)
// CHECK: func.func private @loops0
// CHECK-NEXT: linalg.exp
// CHECK-NOT: func.func
func.func @equal_ops(%x: !m, %y: !m) {
  linalg.exp ins(%x : !m) outs(%y : !m)
  linalg.exp ins(%x : !m) outs(%y : !m)
  linalg.exp ins(%x : !m) outs(%y : !m)
  linalg.exp ins(%x : !m) outs(%y : !m)
  linalg.exp ins(%x : !m) outs(%y : !m)
  linalg.exp ins(%x : !m) outs(%y : !m)
  linalg.exp ins(%x : !m) outs(%y : !m)
  linalg.exp ins(%x : !m) outs(%y : !m)
  linalg.exp ins(%x : !m) outs(%y : !m)
  linalg.exp ins(%x : !m) outs(%y : !m)
  linalg.exp ins(%x : !m) outs(%y : !m)
  linalg.exp ins(%x : !m) outs(%y : !m)
  linalg.exp ins(%x : !m) outs(%y : !m)
  linalg.exp ins(%x : !m) outs(%y : !m)
  linalg.exp ins(%x : !m) outs(%y : !m)
  linalg.exp ins(%x : !m) outs(%y : !m)
  linalg.exp ins(%x : !m) outs(%y : !m)
  return
}
