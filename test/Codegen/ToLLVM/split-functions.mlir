// RUN: %python -c "print('func.func @long(%v0: i32) -> i32 {', \
// RUN:   *(f'%v{i + 1} = call @callee(%v{i}) : (i32) -> i32' for i in range(129)), 'return %v129 : i32 }')" > %t
// RUN: cat %s %t | named-opt --named-split-functions | FileCheck %s

func.func private @callee(i32) -> i32

// CHECK-LABEL: func.func @short
// CHECK-NEXT: call @callee
func.func @short(%x: i32) -> i32 {
  %y = call @callee(%x) : (i32) -> i32
  return %y : i32
}

// CHECK-LABEL: func.func @long
// CHECK-COUNT-3: llvm.call @named_part
// CHECK: llvm.func internal @named_part(
// CHECK-COUNT-64: call @callee
// CHECK-NOT: call @callee
// CHECK: llvm.return
