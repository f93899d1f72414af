// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Settings that the runtime reads from the environment.

#ifndef NAMED_RUNTIME_ENVIRONMENT_H
#define NAMED_RUNTIME_ENVIRONMENT_H

#include "named/Runtime/Call.h"

namespace mlir::named::runtime {

/// Parses a whole number, 0 or more. `text` may be null.
std::optional<int> parseCount(const char *text);

/// The count in an environment variable, or else 0.
int readCount(const char *variable);

/// Sets `threads` to `NAMED_NUM_THREADS`, `OMP_NUM_THREADS` or this process's
/// share of the processors. Fails if the first of these is not valid.
Failure readDefaultThreadCount(unsigned &threads);

} // namespace mlir::named::runtime

#endif // NAMED_RUNTIME_ENVIRONMENT_H
