// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What stands behind the C interface of a compiled library.

#ifndef NAMED_LIB_RUNTIME_LIBRARY_H
#define NAMED_LIB_RUNTIME_LIBRARY_H

#include "named/Runtime/Call.h"
#include "named/Runtime/Library.h"

namespace mlir::named::runtime {

/// A constant that Compiler/Interface.cpp lays out field by field. Each library
/// holds one, and a copy of the runtime that is private to it.
struct Library {
  const NamedFunction *function;
  EntryPoint entry;
  /// Starts a message: `FILE:LINE:COL: `, or nothing.
  const char *location;
  /// What the host code needs, as `findMissingFeatures` takes it.
  const char *features;
  /// PTX, or null in a library for the CPU.
  const char *kernels;
  /// `named_rt_end_sharded_call`, or null, which keeps MPI out of the library.
  void (*endShardedCall)(const char *failure);
  /// Of the chip: 90 for sm_90.
  int32_t capability;
};

} // namespace mlir::named::runtime

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
extern const mlir::named::runtime::Library named_rt_library;

/// `NamedFunction::call` and `NamedFunction::trim`.
NamedCall named_rt_library_call;
int32_t named_rt_library_trim();
}
// NOLINTEND(readability-identifier-naming)

#endif // NAMED_LIB_RUNTIME_LIBRARY_H
