// RUN: named-opt %s --named-check-lowered -split-input-file -verify-diagnostics | FileCheck %s

// CHECK: llvm.func @lowered
llvm.func @lowered() {
  llvm.return
}

// -----

llvm.func @left_behind(%x: i64) -> i64 {
  %a = builtin.unrealized_conversion_cast %x : i64 to index
  // expected-error @below {{cannot compile 'arith.addi' of type '(index, index) -> index'}}
  %b = arith.addi %a, %a : index
  llvm.return %x : i64
}
