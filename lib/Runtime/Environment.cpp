// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads environment variables, and counts this process's processors.

#include "named/Runtime/Environment.h"

#include "ControlGroup.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <cstring>
#include <sched.h>
#include <unistd.h>

using namespace mlir::named;
using namespace mlir::named::runtime;

std::optional<int> runtime::parseCount(const char *text) {
  if (!text)
    return std::nullopt;
  int count = 0;
  auto [rest, error] = std::from_chars(text, text + std::strlen(text), count);
  if (error != std::errc() || *rest || count < 0)
    return std::nullopt;
  return count;
}

int runtime::readCount(const char *variable) {
  return parseCount(std::getenv(variable)).value_or(0);
}

/// The number of processors that this process may run on.
static unsigned countProcessors() {
  cpu_set_t processors;
  if (sched_getaffinity(0, sizeof(processors), &processors) != 0)
    return kMaxThreads;
  return CPU_COUNT(&processors);
}

/// The first of a list like "4,2". As in OpenMP, 0 or other text is ignored.
static unsigned readOpenMPThreads() {
  const char *value = std::getenv("OMP_NUM_THREADS");
  if (!value)
    return 0;
  value += std::strspn(value, " \t+");
  std::string first(value, std::strcspn(value, ", \t\r\n"));
  return std::min<unsigned>(parseCount(first.c_str()).value_or(0), kMaxThreads);
}

/// What `OMP_NUM_THREADS` grants this process, or else its share of the host's
/// processors and of the cgroup's CPU quota. At least 1.
static unsigned countOwnProcessors() {
  if (unsigned threads = readOpenMPThreads())
    return threads;
  static const unsigned quota =
      std::min<uint64_t>(readGroupProcessorLimit(), kMaxThreads);
  unsigned own = std::min(countProcessors(), quota);
  int ranks = readCount("MPI_LOCALNRANKS");
  if (ranks == 0)
    ranks = readCount("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (ranks <= 1)
    return own;
  // A launcher that binds its ranks has divided its processors already.
  cpu_set_t processors;
  unsigned all = own;
  if (sched_getaffinity(getppid(), sizeof(processors), &processors) == 0)
    all = std::max<unsigned>(own, CPU_COUNT(&processors));
  return std::clamp(std::min(all, quota) / ranks, 1U, own);
}

Failure runtime::readDefaultThreadCount(unsigned &threads) {
  const char *value = std::getenv("NAMED_NUM_THREADS");
  if (!value || !*value) {
    threads = countOwnProcessors();
    return std::nullopt;
  }
  const char *space = " \t\r\n";
  threads = 0;
  const char *rest = std::from_chars(value + std::strspn(value, space),
                                     value + std::strlen(value), threads)
                         .ptr;
  if (!rest[std::strspn(rest, space)] && threads >= 1 && threads <= kMaxThreads)
    return std::nullopt;
  return "NAMED_NUM_THREADS must be from 1 to " + std::to_string(kMaxThreads) +
         ", not '" + value + "'";
}
