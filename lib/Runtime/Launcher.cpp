// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reads the variables of MPI's launchers, and watches the ranks of this host.

#include "Runtime/Launcher.h"

#include "Runtime/ControlGroup.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dirent.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

using namespace mlir::named;
using namespace mlir::named::runtime;

constexpr long kWatchNanoseconds = 250'000'000;
/// A rank must be missing this many times in a row, with no other appearing,
/// since the launcher may not have started it yet.
constexpr int kMissedWatches = 8;

/// Nothing unless `text` is a whole number, 0 or more.
static std::optional<int> parseCount(const char *text) {
  if (!text)
    return std::nullopt;
  int count = 0;
  auto [rest, error] = std::from_chars(text, text + std::strlen(text), count);
  if (error != std::errc() || *rest || count < 0)
    return std::nullopt;
  return count;
}

static int readCount(const char *variable) {
  return parseCount(std::getenv(variable)).value_or(0);
}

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
  return std::nullopt;
}

/// The process at the other end of `PMI_FD`, or 0.
static pid_t findProxy() {
  ucred peer = {};
  socklen_t bytes = sizeof(peer);
  std::optional<int> socket = parseCount(std::getenv("PMI_FD"));
  if (socket &&
      getsockopt(*socket, SOL_SOCKET, SO_PEERCRED, &peer, &bytes) == 0)
    return peer.pid;
  return 0;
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

/// The first of a list like "4,2". As in OpenMP, 0 or other text is ignored.
static unsigned readOpenMPThreads() {
  const char *value = std::getenv("OMP_NUM_THREADS");
  if (!value)
    return 0;
  value += std::strspn(value, " \t+");
  std::string first(value, std::strcspn(value, ", \t\r\n"));
  return std::min<unsigned>(parseCount(first.c_str()).value_or(0), kMaxThreads);
}

unsigned runtime::countOwnProcessors() {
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

void runtime::abandonJob(const char *message) {
  dprintf(STDERR_FILENO, "error: %s\n", message);
  _exit(1);
}

namespace {
struct Process {
  std::string name;
  pid_t parent = 0;
  bool isAlive = false;
};
} // namespace

static Process readProcess(pid_t pid) {
  char line[256] = {};
  std::string path = "/proc/" + std::to_string(pid) + "/stat";
  if (FILE *file = std::fopen(path.c_str(), "re")) {
    if (std::fread(line, 1, sizeof(line) - 1, file) == 0)
      line[0] = 0;
    std::fclose(file);
  }
  // PID (NAME) STATE PARENT ...
  const char *open = std::strchr(line, '('), *close = std::strrchr(line, ')');
  if (!open || !close || std::strlen(close) < 5)
    return {};
  Process process{{open + 1, close}, 0, close[2] != 'Z'};
  std::from_chars(close + 4, close + std::strlen(close), process.parent);
  return process;
}

/// 0 if /proc does not tell.
static int countLiveChildren(pid_t parent) {
  DIR *folder = opendir("/proc");
  if (!folder)
    return 0;
  int count = 0;
  while (const dirent *entry = readdir(folder)) {
    if (std::optional<int> pid = parseCount(entry->d_name)) {
      Process process = readProcess(*pid);
      count += process.isAlive && process.parent == parent;
    }
  }
  closedir(folder);
  return count;
}

EarlyExitWatch::EarlyExitWatch()
    : proxy(findProxy()), localRanks(readCount("MPI_LOCALNRANKS")) {
  // Only of this launcher do we know that its children are the ranks.
  if (localRanks <= 1 || readProcess(proxy).name != "hydra_pmi_proxy")
    return;
  sem_init(&stop, 0, 0);
  auto main = [](void *self) -> void * {
    static_cast<EarlyExitWatch *>(self)->watch();
    return nullptr;
  };
  if (pthread_t started; pthread_create(&started, nullptr, main, this) == 0)
    thread = started;
}

EarlyExitWatch::~EarlyExitWatch() {
  if (!thread)
    return;
  sem_post(&stop);
  pthread_join(*thread, nullptr);
}

void EarlyExitWatch::watch() {
  for (int missed = 0, before = 0; missed < kMissedWatches;) {
    timespec deadline;
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_nsec += kWatchNanoseconds;
    deadline.tv_sec += deadline.tv_nsec / 1'000'000'000;
    deadline.tv_nsec %= 1'000'000'000;
    if (sem_clockwait(&stop, CLOCK_MONOTONIC, &deadline) == 0)
      return;
    int alive = countLiveChildren(proxy);
    missed =
        alive > 0 && alive < localRanks && alive <= before ? missed + 1 : 0;
    before = alive;
  }
  abandonJob("another rank has exited before it joined the job");
}
