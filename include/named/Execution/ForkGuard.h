// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Keeps `fork` and `exit` from cutting into the work of other threads.

#ifndef NAMED_EXECUTION_FORKGUARD_H
#define NAMED_EXECUTION_FORKGUARD_H

namespace mlir::named {

/// Marks work that takes locks or uses LLVM's globals. A `fork` waits until no
/// other thread is in such a scope, so that the child finds each lock free.
/// Scopes nest, but one must not wait for another thread that opens one.
class ForkGuard {
public:
  ForkGuard();
  ~ForkGuard();
  ForkGuard(const ForkGuard &) = delete;
  ForkGuard &operator=(const ForkGuard &) = delete;

  /// Waits for the scopes of other threads, and stops those threads for ever at
  /// their next. LLVM's globals may then be destroyed.
  static void stopOtherThreads();
};

} // namespace mlir::named

#endif // NAMED_EXECUTION_FORKGUARD_H
