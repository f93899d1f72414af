// RUN: named-opt %s --named-shard="func=mlp dim=hidden ranks=2 parts" --named-verify=strict | FileCheck %s
// RUN: named-opt %s --named-shard="func=mlp dim=batch" | FileCheck %s --check-prefix=WHOLE
// RUN: named-opt %s --named-shard="func=heads dim=head ranks=2" | FileCheck %s --check-prefix=HEADS
// RUN: named-opt %s --named-shard="func=mlp dim=hidden report" -o /dev/null 2>&1 | FileCheck %s --check-prefix=REPORT
// RUN: named-opt %s --named-shard="func=scan dim=T report" -o /dev/null 2>&1 | FileCheck %s --check-prefix=SCAN
// RUN: named-opt %s --named-shard="func=mlp dim=typo" -o /dev/null 2>&1 | FileCheck %s --check-prefix=TYPO
// RUN: not named-opt %s --named-shard="func=mlp dim=batch" --named-shard="func=mlp dim=hidden" 2>&1 | FileCheck %s --check-prefix=TWICE

// TYPO: warning: no tensor has a dimension 'typo' to shard
// TWICE: error: 'func.func' op is sharded already

!x = tensor<5x3xf32, #named.dims<batch, E>>
!up = tensor<3x8xf32, #named.dims<E, hidden>>
!down = tensor<8x3xf32, #named.dims<hidden, E>>
!h = tensor<5x8xf32>

// CHECK-LABEL: func.func @mlp
// CHECK-SAME:  tensor<3x4xf32, #named.dims<E, hidden>>, %{{.*}}: tensor<4x3xf32, #named.dims<hidden, E>>)
// CHECK-NEXT:  named.join {{.*}} ranks 2
// CHECK-NEXT:  named.matmul {{.*}} -> tensor<5x4xf32, #named.dims<batch, hidden>>
// CHECK-NEXT:  %[[H:.*]] = named.relu
// CHECK-NEXT:  %[[PARTIAL:.*]] = named.matmul %[[H]]
// CHECK-NEXT:  %[[Y:.*]] = named.all_reduce %[[PARTIAL]] by sum
// CHECK-NEXT:  return %[[Y]], %[[H]]

// WHOLE-LABEL: func.func @mlp
// WHOLE-SAME:  (%[[X:.*]]: tensor<5x3xf32, #named.dims<batch, E>>,
// WHOLE:       %[[START:.*]], %[[LENGTH:.*]] = named.part
// WHOLE-NEXT:  named.narrow %[[X]], %[[START]], %[[LENGTH]]
// WHOLE-NOT:   named.all_reduce
// WHOLE-COUNT-2: named.all_gather %{{.*}} over [batch] size 5
func.func @mlp(%x: !x, %up: !up, %down: !down) -> (!x, !h) {
  %a = named.matmul %x, %up : !x, !up -> !h
  %h = named.relu %a : !h -> !h
  // REPORT: shard.mlir:[[@LINE+1]]:8: remark: 'named.all_reduce' op moves 60 bytes
  %y = named.matmul %h, %down : !h, !down -> !x
  // REPORT: remark: 'named.all_gather' op moves 160 bytes
  return %y, %h : !x, !h
}

// No argument has the name, yet both products are split.
// HEADS-LABEL: func.func @heads
// HEADS:       named.matmul {{.*}} -> tensor<5x4xf32, #named.dims<batch, hidden>>
// HEADS:       named.softmax {{.*}} -> tensor<5x2x2xf32, #named.dims<batch, head, D>>
// HEADS-NOT:   named.all_gather
// HEADS:       named.matmul %{{.*}} : tensor<5x4xf32, #named.dims<batch, hidden>>, tensor<4x3xf32
// HEADS-NEXT:  named.all_reduce
// HEADS-NEXT:  return
func.func @heads(%x: !x, %up: !up, %down: !down) -> !x {
  %a = named.matmul %x, %up : !x, !up -> !h
  %u = named.unflatten %a hidden into [head = 4, D = 2] : !h -> tensor<5x4x2xf32>
  %p = named.softmax %u over [D] : tensor<5x4x2xf32> -> tensor<5x4x2xf32>
  %f = named.flatten %p [head, D] into hidden : tensor<5x4x2xf32> -> !h
  %y = named.matmul %f, %down : !h, !down -> !x
  return %y : !x
}

!s = tensor<?x4xf64, #named.dims<T, C>>
func.func @scan(%x: !s) -> tensor<4xf64> {
  %e = named.exp %x : !s -> !s
  // SCAN: remark: 'named.all_gather' op moves 32 bytes times the size of 'T'
  %c = named.cumsum %e over [T] : !s -> !s
  // SCAN: remark: 'named.all_reduce' op moves 32 bytes
  %m = named.max %e over [T] : !s -> tensor<4xf64>
  return %m : tensor<4xf64>
}
