// RUN: named-opt %s --named-widen-booleans | FileCheck %s

// CHECK: %[[BYTE:.*]] = llvm.load %arg0 : !llvm.ptr -> i8
// CHECK: %[[FLAG:.*]] = llvm.icmp "ne" %[[BYTE]]
// CHECK: %[[WIDE:.*]] = llvm.zext %[[FLAG]] : i1 to i8
// CHECK: llvm.store %[[WIDE]], %arg1
llvm.func @copy(%from: !llvm.ptr, %to: !llvm.ptr) {
  %flag = llvm.load %from : !llvm.ptr -> i1
  llvm.store %flag, %to : i1, !llvm.ptr
  llvm.return
}
