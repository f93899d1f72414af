// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Hydra.h"

#include "Launcher.h"
#include "named/Runtime/Environment.h"
#include "named/Runtime/MPI/Job.h"

#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dirent.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

using namespace mlir::named;
using namespace mlir::named::runtime;

constexpr long kWatchNanoseconds = 250'000'000;
/// A rank must be missing this many times in a row, with no other appearing,
/// since the launcher may not have started it yet.
constexpr int kMissedWatches = 8;

namespace {
struct Process {
  std::string name;
  pid_t parent = 0;
  bool isAlive = false;
};
} // namespace

/// The start of a file of /proc/PID, or nothing.
static std::string readProcessFile(pid_t pid, const char *name) {
  std::string text(4096, 0);
  std::string path = "/proc/" + std::to_string(pid) + "/" + name;
  FILE *file = std::fopen(path.c_str(), "re");
  text.resize(file ? std::fread(text.data(), 1, text.size(), file) : 0);
  if (file)
    std::fclose(file);
  return text;
}

static Process readProcess(pid_t pid) {
  std::string text = readProcessFile(pid, "stat");
  const char *line = text.c_str();
  // PID (NAME) STATE PARENT ...
  const char *open = std::strchr(line, '('), *close = std::strrchr(line, ')');
  if (!open || !close || std::strlen(close) < 5)
    return {};
  Process process{{open + 1, close}, 0, close[2] != 'Z'};
  std::from_chars(close + 4, close + std::strlen(close), process.parent);
  return process;
}

/// The process at the other end of `PMI_FD` if that is Hydra's, or else 0.
static pid_t findProxy() {
  ucred peer = {};
  socklen_t bytes = sizeof(peer);
  std::optional<int> socket = parseCount(std::getenv("PMI_FD"));
  if (socket &&
      getsockopt(*socket, SOL_SOCKET, SO_PEERCRED, &peer, &bytes) == 0 &&
      readProcess(peer.pid).name == "hydra_pmi_proxy")
    return peer.pid;
  return 0;
}

std::optional<std::string> runtime::identifyJob() {
  int ranks = readCount("PMI_SIZE");
  pid_t proxy = ranks > 1 ? findProxy() : 0;
  if (!proxy)
    return std::nullopt;
  // All hosts know the port that `mpiexec` listens on. One host has one proxy.
  std::string command = readProcessFile(proxy, "cmdline");
  size_t flag = command.find("--control-port");
  if (flag == std::string::npos)
    return std::nullopt;
  std::string address = command.c_str() + command.find('\0', flag) + 1;
  std::string identity = address.substr(address.rfind(':') + 1);
  if (readCount("MPI_LOCALNRANKS") == ranks)
    identity += " " + std::to_string(proxy);
  return identity;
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
  if (localRanks <= 1 || !proxy)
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

/// Waits on descriptor 3 for a line from the rank `$1`, which it does not get
/// if the rank dies. It holds the rank's connection, 4, and its output, so
/// Hydra has noticed nothing yet. The last field of `stat` is the rank's exit
/// status; any but 0 Hydra reports itself. The subshell is no child of the
/// rank's.
///
/// An abort overtakes output that the proxy has yet to read, and `mpiexec` then
/// drops it. So a query goes first: the proxy passes on the waiting output
/// before it takes another command.
constexpr char kGuardScript[] = R"((
  read -r line <&3 && exit
  read -r stat <"/proc/$1/stat" && [ "${stat##* }" != 0 ] && exit
  echo "error: a rank has quit without leaving the job" >&2
  echo "cmd=get_maxes" >&4 && read -r line <&4
  echo "cmd=abort exitcode=1" >&4
) &)";

/// This end of the socket that the guard waits on.
static int guardSocket = -1;

void ExitGuard::start() {
  int ends[2];
  if (!findProxy() || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
    return;
  // Copies above 4, so that neither of the moves overwrites the other's source.
  int sources[] = {fcntl(ends[1], F_DUPFD_CLOEXEC, 5),
                   fcntl(readCount("PMI_FD"), F_DUPFD_CLOEXEC, 5)};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, sources[0], 3);
  posix_spawn_file_actions_adddup2(&actions, sources[1], 4);
  posix_spawn_file_actions_addclosefrom_np(&actions, 5);
  std::string rank = std::to_string(getpid());
  const char *command[] = {"sh",          "-c",         kGuardScript,
                           "named-guard", rank.c_str(), nullptr};
  char *environment[] = {nullptr};
  if (pid_t shell; posix_spawn(&shell, "/bin/sh", &actions, nullptr,
                               const_cast<char **>(command), environment) == 0)
    waitpid(shell, nullptr, 0);
  posix_spawn_file_actions_destroy(&actions);
  for (int file : {sources[0], sources[1], ends[1]})
    close(file);
  guardSocket = ends[0];
  // A child that outlived the rank would keep the guard waiting.
  pthread_atfork(nullptr, nullptr,
                 [] { close(std::exchange(guardSocket, -1)); });
}

void ExitGuard::stop() {
  send(guardSocket, "\n", 1, MSG_NOSIGNAL);
  close(std::exchange(guardSocket, -1));
}
