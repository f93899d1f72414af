// TARGETS: cuda-emulated cuda
// REQUIRES: compiler
// RUN: named-run %s --target cpu > %t
// RUN: named-run %s | diff - %t
// RUN: named-run %s --chip sm_80 --tf32 --plain-loops | diff - %t
// RUN: named-run %s --benchmark | FileCheck %s --check-prefix=TIME
// TIME: median {{[0-9.]+}} ms, minimum {{[0-9.]+}} ms over {{[0-9]+}} calls on {{emulated sm_90|NVIDIA}}

// RUN: not named-run %s --threads 2 2> %t
// RUN: not named-run %s --target cpu --chip sm_90 2>> %t
// RUN: not named-run %s --target cpu --tf32 2>> %t
// RUN: not named-run %s --chip sm_75 2>> %t
// RUN: not env NAMED_TARGET=gpu named-run %s 2>> %t
// RUN: not env NAMED_EMULATOR_MEMORY=1G named-run %s --target cuda-emulated 2>> %t
// RUN: not env CUDA_VISIBLE_DEVICES=-1 named-run %s --target cuda 2>> %t
// RUN: FileCheck %s < %t
// CHECK: error: --threads needs --target cpu
// CHECK: error: --chip needs --target cuda or cuda-emulated
// CHECK: error: --tf32 needs --target cuda or cuda-emulated
// CHECK: error: unknown chip 'sm_75'; choose
// CHECK: error: unknown target 'gpu' in NAMED_TARGET
// CHECK: error: NAMED_EMULATOR_MEMORY must be a number of bytes, not '1G'
// CHECK: error: {{no NVIDIA driver was found|the NVIDIA driver found no CUDA device}}{{.*}}, or use the target 'cpu'
func.func @main(%x: tensor<3x5xi32>, %scale: i32) -> (tensor<3xi32>, i32) {
  %sum = named.sum %x over [1] : tensor<3x5xi32> -> tensor<3xi32>
  return %sum, %scale : tensor<3xi32>, i32
}
