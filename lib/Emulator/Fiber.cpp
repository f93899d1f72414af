// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A suspended fiber's stack holds the registers that a callee must preserve,
// and the address at which it goes on.

#include "Fiber.h"

#include <algorithm>
#include <cstddef>

using namespace mlir::named;

#if defined(__x86_64__)

// Six registers, the address, and the return address that `body` expects.
constexpr size_t kFrameWords = 8;
constexpr size_t kResumeWord = 6;

// A jump is predicted better than a return to another stack's caller.
#define NAMED_SWITCH_FIBER                                                     \
  ".irp r, rbp, rbx, r12, r13, r14, r15\n pushq %\\r\n .endr\n"                \
  "movq %rsp, (%rdi)\n"                                                        \
  "movq %rsi, %rsp\n"                                                          \
  ".irp r, r15, r14, r13, r12, rbx, rbp, rax\n popq %\\r\n .endr\n"            \
  "jmpq *%rax\n"

#elif defined(__aarch64__)

// x19 to x30, then d8 to d15.
constexpr size_t kFrameWords = 20;
constexpr size_t kResumeWord = 11;

#define NAMED_EACH_PAIR(op)                                                    \
  op " x19, x20, [sp, 0]\n" op " x21, x22, [sp, 16]\n" op                      \
     " x23, x24, [sp, 32]\n" op " x25, x26, [sp, 48]\n" op                     \
     " x27, x28, [sp, 64]\n" op " x29, x30, [sp, 80]\n" op                     \
     " d8, d9, [sp, 96]\n" op " d10, d11, [sp, 112]\n" op                      \
     " d12, d13, [sp, 128]\n" op " d14, d15, [sp, 144]\n"
#define NAMED_SAVE NAMED_EACH_PAIR("stp")
#define NAMED_RESTORE NAMED_EACH_PAIR("ldp")
#define NAMED_SWITCH_FIBER                                                     \
  "sub sp, sp, 160\n" NAMED_SAVE "mov x2, sp\n"                                \
  "str x2, [x0]\n"                                                             \
  "mov sp, x1\n" NAMED_RESTORE "add sp, sp, 160\n"                             \
  "ret\n"

#else
#error "the emulator's fibers need x86-64 or AArch64"
#endif

__asm__(".pushsection .text\n"
        ".p2align 4\n"
        ".globl named_switch_fiber\n"
        ".hidden named_switch_fiber\n"
        ".type named_switch_fiber, %function\n"
        "named_switch_fiber:\n" NAMED_SWITCH_FIBER
        ".size named_switch_fiber, . - named_switch_fiber\n"
        ".popsection\n");

emulator::Fiber emulator::makeFiber(char *top, void (*body)()) {
  void **frame = reinterpret_cast<void **>(top) - kFrameWords;
  std::fill_n(frame, kFrameWords, nullptr);
  frame[kResumeWord] = reinterpret_cast<void *>(body);
  return static_cast<Fiber>(frame);
}
