// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What depends on Hydra, MPICH's `mpiexec`. On each host it starts a proxy,
// whose children are the ranks. Under another launcher, all this does nothing.

#ifndef NAMED_LIB_RUNTIME_MPI_HYDRA_H
#define NAMED_LIB_RUNTIME_MPI_HYDRA_H

#include <optional>
#include <pthread.h>
#include <semaphore.h>

namespace mlir::named::runtime {

/// Hydra takes no notice of a rank that exits before `MPI_Init`, where the
/// others then wait for ever. While this lives, such an exit on this host ends
/// the process with a message, and Hydra then ends the job.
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

/// After `_exit(0)` on one rank, Hydra kills the others and reports success.
/// Between `start` and `stop`, a small process outlives such a rank, and fails
/// the job in its name. A process has at most one.
class ExitGuard {
public:
  static void start();
  static void stop();
};

} // namespace mlir::named::runtime

#endif // NAMED_LIB_RUNTIME_MPI_HYDRA_H
