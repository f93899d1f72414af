// The PTX has the instructions that each kind of kernel owes its speed to.

// RUN: split-file %s %t
// DEFINE: %{ptx} = named-compile --emit ptx --chip sm_80 -o -
// RUN: %{ptx} %t/pointwise.mlir | FileCheck %s --check-prefix=POINTWISE \
// RUN:   --implicit-check-not=.entry --implicit-check-not=ld.global \
// RUN:   --implicit-check-not=st.global --implicit-check-not=fma
// RUN: %{ptx} %t/transpose.mlir | FileCheck %s --check-prefix=TRANSPOSE
// RUN: %{ptx} %t/softmax.mlir | FileCheck %s --check-prefix=SOFTMAX \
// RUN:   --implicit-check-not=.entry --implicit-check-not=ld.global
// RUN: %{ptx} %t/bf16.mlir | FileCheck %s --check-prefix=BF16
// RUN: %{ptx} %t/f32.mlir | FileCheck %s --check-prefix=F32 --implicit-check-not=mma
// RUN: %{ptx} %t/f32.mlir --tf32 | FileCheck %s --check-prefix=TF32

// One kernel, whole vectors, and arithmetic that rounds as it is written.
// POINTWISE: .entry pointwise_0(
// POINTWISE-COUNT-2: ld.global{{(.nc)?}}.v4.b32
// POINTWISE: sqrt.rn.f32
// POINTWISE: st.global.v4.b32

//--- pointwise.mlir
!t = tensor<64x256xf32>
func.func @main(%x: !t, %b: tensor<256xf32>) -> !t {
  %p = named.mul %x, %x : !t, !t -> !t
  %s = named.add %p, %b : !t, tensor<256xf32> -> !t
  %y = named.sqrt %s : !t -> !t
  return %y : !t
}

// TRANSPOSE: ld.global{{(.nc)?}}.v4.b32
// TRANSPOSE: st.shared
// TRANSPOSE: bar.sync
// TRANSPOSE: ld.shared
// TRANSPOSE: st.global.v4.b32

//--- transpose.mlir
func.func @main(%x: tensor<256x512xf32>) -> tensor<512x256xf32> {
  %y = named.transpose %x [0, 1] : tensor<256x512xf32> -> tensor<512x256xf32>
  return %y : tensor<512x256xf32>
}

// A row is read once, and stays in registers through all three passes.
// SOFTMAX: .entry rows_0(
// SOFTMAX-COUNT-4: ld.global{{(.nc)?}}.v4.b32
// SOFTMAX: shfl.sync.bfly
// SOFTMAX: bar.sync
// SOFTMAX: ex2.approx
// SOFTMAX: shfl.sync.bfly
// SOFTMAX-COUNT-4: st.global.v4.b32

//--- softmax.mlir
!t = tensor<4096x2048xf32>
func.func @main(%x: !t) -> !t {
  %y = named.softmax %x over [1] : !t -> !t
  return %y : !t
}

// BF16-DAG: .entry mma_128x256x64_0(
// BF16-DAG: cp.async.cg.shared.global {{.*}}, 16
// BF16-DAG: cp.async.wait_group 1;
// BF16-DAG: ldmatrix.sync.aligned.m8n8.x4.shared.b16
// BF16-DAG: ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16
// BF16-DAG: mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32

//--- bf16.mlir
!t = tensor<4096x4096xbf16>
func.func @main(%a: !t, %b: !t) -> !t {
  %c = named.matmul %a, %b : !t, !t -> !t
  return %c : !t
}

// F32-DAG: .entry matmul_128x128x16_0(
// F32-DAG: ld.shared.v4.b32
// F32-DAG: fma.rn.f32
// TF32: cvt.rna.tf32.f32
// TF32: mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32

//--- f32.mlir
!t = tensor<4096x4096xf32>
func.func @main(%a: !t, %b: !t) -> !t {
  %c = named.matmul %a, %b : !t, !t -> !t
  return %c : !t
}
