// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Keeps `fork` and `exit` from interrupting the work of other threads.

#ifndef NAMED_EXECUTION_FORKGUARD_H
#define NAMED_EXECUTION_FORKGUARD_H

namespace mlir::named {

/// A scope that takes locks or uses LLVM's globals. A `fork` waits until no
/// other thread holds a guard, so that the child finds each lock free. Guards
/// nest, but the holder of one must not wait for another thread that takes one.
class ForkGuard {
public:
  ForkGuard();
  ~ForkGuard();
  ForkGuard(const ForkGuard &) = delete;
  ForkGuard &operator=(const ForkGuard &) = delete;

  /// Waits for the guards of other threads, and blocks those threads for ever
  /// at their next. LLVM's globals may then be destroyed.
  static void stopOtherThreads();
};

} // namespace mlir::named

#endif // NAMED_EXECUTION_FORKGUARD_H
