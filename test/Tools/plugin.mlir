// The plugin gives stock mlir-opt the dialect, the passes and the pipeline.
// DEFINE: %{opt} = mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin
// RUN: %{opt} --pass-pipeline='builtin.module(named-verify,named-infer)' | FileCheck %s --check-prefix=INFER
// RUN: %if compiler %{ %{opt} --pass-pipeline='builtin.module(convert-named-to-linalg)' | FileCheck %s --check-prefix=LINALG %}
// RUN: %if compiler %{ %{opt} --pass-pipeline='builtin.module(named-to-cpu)' | FileCheck %s --check-prefix=CPU %}
// RUN: not %{opt} --pass-pipeline='builtin.module(named-verify{strict})' 2>&1 | FileCheck %s --check-prefix=STRICT

// INFER: named.add {{.*}} -> tensor<2xf32, #named.dims<N>>
// LINALG: linalg.generic
// CPU: llvm.func
// STRICT: plugin.mlir:[[@LINE+3]]:8: error: 'named.add' op matches 'N'
func.func @main(%x: tensor<2xf32, #named.dims<N>>, %y: tensor<2xf32>) -> tensor<2xf32> {
  %c = tensor.cast %x : tensor<2xf32, #named.dims<N>> to tensor<2xf32>
  %0 = named.add %c, %y : tensor<2xf32>, tensor<2xf32> -> tensor<2xf32>
  return %0 : tensor<2xf32>
}
