// RUN: named-opt %s --named-nvptx-serialize=chip=sm_90 | FileCheck %s
// RUN: not named-opt %s --named-nvptx-serialize=chip=sm_1 2>&1 | FileCheck %s --check-prefix=CHIP

// CHECK: gpu.binary @kernels {{.*}}.target sm_90{{.*}}.entry kernel
// CHIP: error: unknown chip 'sm_1'
gpu.module @kernels {
  llvm.func @kernel() attributes {nvvm.kernel} {
    llvm.return
  }
}
