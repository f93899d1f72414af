// RUN: named-opt %s --named-propagate-failures | FileCheck %s

llvm.func @named_rt_allocate(i64, !llvm.ptr) -> !llvm.ptr

// CHECK: %[[DATA:.*]] = llvm.call @named_rt_allocate
// CHECK: %[[NULL:.*]] = llvm.icmp "eq" %[[DATA]]
// CHECK: llvm.cond_br %[[NULL]], ^[[EXIT:bb[0-9]+]],
// CHECK: ^[[EXIT]]:
// CHECK-NEXT: %[[STATUS:.*]] = llvm.mlir.constant(1 : i32)
// CHECK-NEXT: llvm.return %[[STATUS]]
llvm.func @entry(%bytes: i64, %where: !llvm.ptr, %success: i32) -> i32 {
  %data = llvm.call @named_rt_allocate(%bytes, %where) : (i64, !llvm.ptr) -> !llvm.ptr
  llvm.return %success : i32
}
