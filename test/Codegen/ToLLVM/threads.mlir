// RUN: named-opt %s --named-to-cpu | FileCheck %s --implicit-check-not=omp.parallel --implicit-check-not=@abort --implicit-check-not=@malloc
// RUN: named-opt %s --named-to-cpu="optimize=false" | FileCheck %s --check-prefix=PLAIN
// RUN: named-run %s --entry scratch --threads 3 | FileCheck %s --check-prefix=VALUES

// PLAIN-NOT: omp.

func.func private @square(%i: index) -> index attributes {no_inline} {
  %square = arith.muli %i, %i : index
  return %square : index
}

// Only the outer loop gets threads, each with one stack buffer of its own.
// CHECK-LABEL: llvm.func @scratch_named_entry
// CHECK: %[[TEAM:.*]] = llvm.call @named_rt_num_threads()
// CHECK: omp.parallel num_threads(%[[TEAM]] : i32)
// CHECK: llvm.alloca
// CHECK: omp.wsloop
// VALUES: [ 0 4 16 36 64]
func.func @scratch() -> tensor<5xindex> {
  %c0 = arith.constant 0 : index
  %out = memref.alloc() : memref<5xindex>
  scf.forall (%i) in (5) {
    %scratch = memref.alloca() : memref<4xindex>
    scf.forall (%j) in (4) {
      %square = func.call @square(%i) : (index) -> index
      memref.store %square, %scratch[%j] : memref<4xindex>
    }
    %lanes = vector.transfer_read %scratch[%c0], %c0 : memref<4xindex>, vector<4xindex>
    %sum = vector.reduction <add>, %lanes : vector<4xindex> into index
    memref.store %sum, %out[%i] : memref<5xindex>
  }
  %result = bufferization.to_tensor %out restrict : memref<5xindex> to tensor<5xindex>
  return %result : tensor<5xindex>
}

func.func private @check(%ok: i1) attributes {no_inline} {
  cf.assert %ok, "refused"
  return
}

// A failure ends its thread's share, and is looked for again after the loop.
// CHECK-LABEL: llvm.func @may_fail_named_entry
// CHECK: omp.parallel
// CHECK: llvm.call @check_named_body
// CHECK: llvm.call @named_rt_failed()
// CHECK: omp.terminator
// CHECK: llvm.call @named_rt_failed()
func.func @may_fail(%flags: tensor<100000xi1>) {
  scf.forall (%i) in (100000) {
    %ok = tensor.extract %flags[%i] : tensor<100000xi1>
    func.call @check(%ok) : (i1) -> ()
  }
  return
}
