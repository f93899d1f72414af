// REQUIRES: compiler
// RUN: named-run %s | FileCheck %s --strict-whitespace --match-full-lines
// RUN: named-run %s --plain-loops --strict --target cpu --threads 3 | FileCheck %s --strict-whitespace --match-full-lines

//      CHECK:result #0: tensor<2x2x2xi32>
// CHECK-NEXT:{{\[\[\[}}  1   2]
// CHECK-NEXT:  [  3 -40]]
//CHECK-EMPTY:
// CHECK-NEXT: {{\[\[}}  5   6]
// CHECK-NEXT:  [  7   8]]]
// CHECK-NEXT:result #1: tensor<5xf32>
// CHECK-NEXT:[  0.1 100.0 1e-10  -inf   nan]
// CHECK-NEXT:result #2: tensor<2000xui8>
// CHECK-NEXT:[200 200 200 ... 200 200 200]
// CHECK-NEXT:result #3: tensor<0x3xf64>
// CHECK-NEXT:[]
// CHECK-NEXT:result #4: i1
// CHECK-NEXT:True
// CHECK-NEXT:result #5: bf16
// CHECK-NEXT:0.3
func.func @main() -> (tensor<2x2x2xi32>, tensor<5xf32>, tensor<2000xui8>, tensor<0x3xf64>, i1, bf16) {
  %0 = arith.constant dense<[[[1, 2], [3, -40]], [[5, 6], [7, 8]]]> : tensor<2x2x2xi32>
  %1 = arith.constant dense<[0.1, 100.0, 1.0e-10, 0xFF800000, 0x7FC00000]> : tensor<5xf32>
  %2 = arith.constant dense<200> : tensor<2000xui8>
  %3 = tensor.empty() : tensor<0x3xf64>
  %4 = arith.constant true
  %5 = arith.constant 0.3 : bf16
  return %0, %1, %2, %3, %4, %5 : tensor<2x2x2xi32>, tensor<5xf32>, tensor<2000xui8>, tensor<0x3xf64>, i1, bf16
}

// A private function can be the entry, and random inputs are the same each time.
// RUN: named-run %s --entry copy --size '*=2' > %t.first
// RUN: named-run %s --entry copy --size '*=2' | diff - %t.first
// RUN: FileCheck %s --check-prefix=RANDOM < %t.first
// RANDOM: result #0: tensor<2x3xf32>
// RANDOM-COUNT-6: 0.{{[0-9]+}}
func.func private @copy(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  return %x : tensor<?x3xf32>
}

// RUN: env NAMED_NUM_THREADS=5 named-run %s --benchmark | FileCheck %s --check-prefix=TIME -DN=5
// RUN: env NAMED_NUM_THREADS=5 named-run %s --benchmark --threads 2 | FileCheck %s --check-prefix=TIME -DN=2
// TIME: median {{[0-9.]+}} ms, minimum {{[0-9.]+}} ms over {{[0-9]+}} calls on [[N]] thread(s)

// RUN: not named-run %s --entry copy 2> %t
// RUN: not named-run %s --entry copy --size N=2 2>> %t
// RUN: not named-run %s --entry copy --size '*=-1' 2>> %t
// RUN: not named-run %s --entry copy --size '*=1000000000000000' 2>> %t
// RUN: not named-run %s --entry copy --size '*=9000000000000000000' 2>> %t
// RUN: not named-run %s --entry copy --size '*=1' --input x.npy 2>> %t
// RUN: not named-run %s --entry copy --input x.npy --input y.npy 2>> %t
// RUN: not named-run %s --entry mian 2>> %t
// RUN: not named-run %s --entry external 2>> %t
// RUN: not named-run %s --entry unranked 2>> %t
// RUN: not named-run %s --target tpu 2>> %t
// RUN: not named-run %s --threads 0 2>> %t
// RUN: not env NAMED_NUM_THREADS=many named-run %s 2>> %t
// RUN: FileCheck %s --check-prefix=BAD < %t
// BAD: named-run-flags.mlir:{{[0-9]+}}:1: error: dimension 0 of argument #0 is dynamic; pass --input for each argument, or --size '*=SIZE'
// BAD: error: --size N=2: no argument of 'copy' has a dimension 'N'
// BAD: error: --size expects NAME=N
// BAD: error: argument #0: failed allocation of 12000000000000000 bytes
// BAD: error: argument #0: failed allocation: the product of the sizes overflows
// BAD: error: --size is for random inputs
// BAD: error: 'copy' has 1 argument(s), but got 2 --input
// BAD: error: there is no entry function 'mian'; the module has 'main', 'copy', 'external', 'unranked'
// BAD: error: the entry function 'external' has no body
// BAD: error: argument #0 of the entry function has type 'tensor<*xf32>'
// BAD: error: unknown target 'tpu'; choose cpu, cuda or cuda-emulated
// BAD: error: --threads must be from 1 to 1024
// BAD: error: NAMED_NUM_THREADS must be from 1 to 1024, not 'many'

// These cannot be compiled, which matters only when the entry reaches them.
func.func private @external()
func.func @unranked(%x: tensor<*xf32>) {
  return
}
