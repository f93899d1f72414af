// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Detects the launcher of this process from its environment. Needs no MPI.

#ifndef NAMED_LIB_RUNTIME_MPI_LAUNCHER_H
#define NAMED_LIB_RUNTIME_MPI_LAUNCHER_H

#include "named/Runtime/Call.h"

namespace mlir::named::runtime {

struct Launch {
  /// How many processes were started together; 0 if only MPI can tell.
  int ranks = 1;
  /// The variable that says so.
  const char *variable = "";
};

/// Fails under a launcher that is known not to be MPICH's.
Failure readLaunch(Launch &launch);

/// Fails if the environment names a connection to the launcher that this
/// process lacks, on which `MPI_Init` would abort.
Failure checkLauncherConnection();

/// Prints `message` and ends the process with status 1, without finalising MPI.
[[noreturn]] void abandonJob(const char *message);

} // namespace mlir::named::runtime

#endif // NAMED_LIB_RUNTIME_MPI_LAUNCHER_H
