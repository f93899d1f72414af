// RUN: named-opt %s --named-to-nvptx=chip=sm_90 -o %t.1
// RUN: FileCheck %s < %t.1
// RUN: named-opt %s --named-to-nvptx=chip=sm_90 | diff - %t.1
// RUN: mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin \
// RUN:   --pass-pipeline='builtin.module(named-to-nvptx{chip=sm_90})' | diff - %t.1
// RUN: named-opt %s --named-to-nvptx --mlir-print-ir-after=named-nvptx-outline-kernels -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --check-prefix=KERNELS

// RUN: not named-opt %s --named-to-nvptx=chip=sm_75 2>&1 | FileCheck %s --check-prefix=CHIP
// RUN: not named-opt %s --named-to-nvptx=toolkit=%S 2>&1 | FileCheck %s --check-prefix=TOOLKIT
// RUN: not named-opt %s --named-to-nvptx=multiprocessors=-1 2>&1 | FileCheck %s --check-prefix=COUNT
// CHIP: error: unknown chip 'sm_75'; choose the newest of sm_80, {{.*}}sm_90
// TOOLKIT: error: {{.*}}libdevice
// COUNT: error: multiprocessors must be from 1 to 4096, not -1

// CHECK-DAG: llvm.func @main_named_entry(
// CHECK-DAG: llvm.call @named_rt_launch(
// CHECK-DAG: gpu.binary {{.*}}#nvvm.target<O = 3, chip = "sm_90"{{.*}}assembly = "{{.*}}.target sm_90

// Two equal layers share their kernels. Only what passes from one kernel to the
// next has a buffer, and the host neither reads nor writes any.
// KERNELS-LABEL: func.func @main
// KERNELS-COUNT-4: memref.alloc(
// KERNELS-NOT: memref.alloc(
// KERNELS-NOT: call @named_rt_{{read|write|copy}}
// KERNELS: gpu.module
// KERNELS-NOT: gpu.func
// KERNELS: gpu.func @mma_64x64x64_0(
// KERNELS-NOT: gpu.func
// KERNELS: gpu.func @rows_0(
// KERNELS-NOT: gpu.func

!x = tensor<96x64xf16, #named.dims<N, *>>
!w = tensor<64x64xf16>

func.func private @layer(%x: !x, %w: !w) -> !x {
  %p = named.matmul %x, %w : !x, !w -> !x
  %a = named.tanh %p : !x -> !x
  %y = named.softmax %a over [1] : !x -> !x
  return %y : !x
}

func.func @main(%x: !x, %v: !w, %w: !w) -> !x {
  %h = call @layer(%x, %v) : (!x, !w) -> !x
  %y = call @layer(%h, %w) : (!x, !w) -> !x
  return %y : !x
}
