// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lets a matmul in a loop pack its weight once, and not in each trip.

#ifndef NAMED_LIB_CODEGEN_CPU_KERNELS_PANELCACHE_H
#define NAMED_LIB_CODEGEN_CPU_KERNELS_PANELCACHE_H

#include "Kernels.h"

namespace mlir::named::cpu {

/// Finds the matmuls whose right factor a loop never changes.
class PanelCacheFinder {
public:
  /// Allocates a cache for the matmul of `kernel` round such a loop, if there
  /// is one. It reads the loop's linalg ops, so no kernel may have been
  /// emitted.
  std::optional<PanelCache> allocate(ArrayRef<ScheduledOp> kernel);

private:
  bool mayChange(Operation *loop, Value buffer);

  /// The buffers that each loop writes; nothing if they are not known.
  DenseMap<Operation *, std::optional<SetVector<Value>>> written;
};

} // namespace mlir::named::cpu

#endif // NAMED_LIB_CODEGEN_CPU_KERNELS_PANELCACHE_H
