// The flags of mlir-opt that depend on how input and output are opened.
// RUN: named-opt < %s | FileCheck %s
// RUN: named-opt %s --emit-bytecode | named-opt -o - | FileCheck %s
// RUN: named-opt %s --split-input-file --verify-diagnostics -o /dev/null
// RUN: named-opt --show-dialects | FileCheck %s --check-prefix=DIALECTS
// RUN: named-opt --list-passes | FileCheck %s --check-prefix=PASSES
// RUN: %if compiler %{ mlir-opt %s --load-dialect-plugin=%plugin --load-pass-plugin=%plugin \
// RUN:   --pass-pipeline='builtin.module(named-to-cpu)' | FileCheck %s --check-prefix=PLUGIN %}

// DIALECTS: Available Dialects: {{.*}}linalg
// PASSES: --canonicalize
// PLUGIN: llvm.func @f_named_entry(%{{.*}}: !llvm.ptr, %{{.*}}: !llvm.ptr) -> i32
// CHECK: func.func @f()
func.func @f() {
  return
}
