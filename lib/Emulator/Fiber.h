// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Switches between stacks, without the system call that `swapcontext` makes.

#ifndef NAMED_LIB_EMULATOR_FIBER_H
#define NAMED_LIB_EMULATOR_FIBER_H

namespace mlir::named::emulator {

/// The stack pointer of a fiber that is not running.
using Fiber = void *;

/// A fiber that will call `body`, which must not return, on the stack that ends
/// at `top`, a multiple of 16.
Fiber makeFiber(char *top, void (*body)());

/// Continues `to`. Returns when something switches to `*from`.
void switchFiber(Fiber *from, Fiber to) __asm__("named_switch_fiber");

} // namespace mlir::named::emulator

#endif // NAMED_LIB_EMULATOR_FIBER_H
