// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What started this process, as its environment tells. Needs no MPI.

#ifndef NAMED_LIB_RUNTIME_LAUNCHER_H
#define NAMED_LIB_RUNTIME_LAUNCHER_H

#include "Runtime/Call.h"

#include <pthread.h>
#include <semaphore.h>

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

/// What `OMP_NUM_THREADS` grants this process, or else its share of the host's
/// processors and of the cgroup's CPU quota. At least 1.
unsigned countOwnProcessors();

/// MPICH's `mpiexec` takes no notice of a rank that exits before `MPI_Init`,
/// where the others then wait for ever. While this lives, such an exit on this
/// host ends the process with a message, and `mpiexec` then ends the job.
class EarlyExitWatch {
public:
  EarlyExitWatch();
  EarlyExitWatch(const EarlyExitWatch &) = delete;
  EarlyExitWatch &operator=(const EarlyExitWatch &) = delete;
  ~EarlyExitWatch();

private:
  void watch();

  pid_t proxy = 0;
  int localRanks = 0;
  sem_t stop = {};
  std::optional<pthread_t> thread;
};

/// Prints `message` and ends the process with status 1, without finalising MPI.
[[noreturn]] void abandonJob(const char *message);

} // namespace mlir::named::runtime

#endif // NAMED_LIB_RUNTIME_LAUNCHER_H
