// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads the variables of launchers.

#include "Launcher.h"

#include "named/Runtime/Environment.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/socket.h>
#include <unistd.h>

using namespace mlir::named;
using namespace mlir::named::runtime;

Failure runtime::readLaunch(Launch &launch) {
  launch = {};
  // Slurm's variable comes last: it also reaches what `mpiexec` starts.
  for (const char *variable : {"PMI_SIZE", "PMI_PORT", "OMPI_COMM_WORLD_SIZE",
                               "SLURM_STEP_NUM_TASKS", "PMIX_RANK"}) {
    const char *value = std::getenv(variable);
    if (!value || !*value)
      continue;
    bool isCount = std::strstr(variable, "SIZE") || variable[0] == 'S';
    launch = {isCount ? readCount(variable) : 0, variable};
    if (isCount && launch.ranks == 0)
      return std::string(variable) + " must be a number of ranks, not '" +
             value + "'";
    if (launch.ranks > 1 && std::strstr(variable, "OMPI"))
      return "Open MPI's launcher started this process (" +
             std::string(variable) +
             " is set), but sharding needs MPICH's ABI; start it with MPICH's "
             "mpiexec, which Debian calls mpiexec.mpich";
    break;
  }
  // `torchrun` and its like set these. They may also just repeat what MPI says.
  int workers = std::getenv("RANK") ? readCount("WORLD_SIZE") : 0;
  if (workers > 1 && launch.ranks != 0 && launch.ranks != workers)
    return "torchrun or the like started this process as one of " +
           std::to_string(workers) +
           " (RANK and WORLD_SIZE are set), but only MPICH's mpiexec can "
           "connect the ranks of a sharded program; start it with 'mpiexec "
           "-n " +
           std::to_string(workers) + "'";
  return std::nullopt;
}

Failure runtime::checkLauncherConnection() {
  int type = 0;
  socklen_t bytes = sizeof(type);
  const char *value = std::getenv("PMI_FD");
  if (!value || getsockopt(parseCount(value).value_or(-1), SOL_SOCKET, SO_TYPE,
                           &type, &bytes) == 0)
    return std::nullopt;
  return "this process has the environment of a rank, but not its connection "
         "to mpiexec (PMI_FD); to run a rank's child alone, unset PMI_SIZE";
}

void runtime::abandonJob(const char *message) {
  dprintf(STDERR_FILENO, "error: %s\n", message);
  _exit(1);
}
