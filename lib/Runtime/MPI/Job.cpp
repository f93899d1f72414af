// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Every wait starts with the same exchange of intents, and each such exchange
// ends the calls of all ranks or of none. So no rank waits for what another
// will never send, and the job can go on after a failure.

#include "named/Runtime/MPI/Job.h"

#include "Hydra.h"
#include "Launcher.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <sched.h>
#include <unistd.h>

using namespace mlir::named::runtime;
using Step = Intent::Step;

/// Longer than the usual skew between ranks that have a processor each.
constexpr std::chrono::microseconds kSpinTime{5000};
constexpr std::chrono::microseconds kLongestSleep{1000};
/// How long an exit waits for a call on another thread.
constexpr int kExitSeconds = 5;
/// MPI counts in an `int`.
constexpr int64_t kMaxMessageBytes = int64_t{1} << 30;

using Description = std::array<char, 2048>;

/// Each library from named-compile has its own copy of the runtime. Ranks in
/// different copies must still meet, so all use this state of the first. They
/// have no symbol in common, and find it by the name of `MPI_COMM_SELF`. A new
/// layout or protocol needs a new `kName`.
struct Job::Shared {
  static constexpr const char *kName = "named-job-1 %p";

  pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  pid_t process = getpid();
  mpi::Comm comm = 0;
  bool hasLeft = false;
};

Failure Job::get(Job *&job) {
  // Never destroyed, since they are used during exit.
  static Job &only = *new Job;
  static const Failure &failure = *new Failure(only.start());
  job = failure ? nullptr : &only;
  return failure;
}

Failure Job::start() {
  Launch launch;
  if (Failure failure = readLaunch(launch); failure || launch.ranks == 1)
    return failure;
  if (Failure failure = mpi::load(mpi))
    return failure;
  int isStarted = 0, isFinalized = 0;
  mpi.initialized(&isStarted);
  mpi.finalized(&isFinalized);
  if (isFinalized)
    return "cannot join the job: MPI has been finalised";
  if (!isStarted) {
    if (Failure failure = checkLauncherConnection())
      return failure;
    EarlyExitWatch watch;
    int provided = 0;
    if (int code =
            mpi.initThread(nullptr, nullptr, mpi::kThreadSerialized, &provided))
      return "cannot start MPI (error " + std::to_string(code) + ")";
    static const mpi::Library &library = mpi;
    static const pid_t process = getpid();
    std::atexit([] {
      int isDone = 0;
      library.finalized(&isDone);
      if (!isDone && getpid() == process)
        library.finalize();
    });
  }

  mpi.commRank(mpi::kWorld, &rank);
  mpi.commSize(mpi::kWorld, &size);
  // Under a launcher that it does not know, MPI makes each process a job.
  if (launch.ranks ? size != launch.ranks
                   : size == 1 && !std::getenv("PMI_PORT"))
    return "a launcher started this process (" + std::string(launch.variable) +
           " is set), but MPICH finds " + std::to_string(size) +
           " rank(s) in its job; start it with MPICH's own mpiexec";
  intents.resize(size);
  share();
  return std::nullopt;
}

void Job::share() {
  char name[mpi::kMaxObjectName];
  int length = 0;
  mpi.commGetName(mpi::kSelf, name, &length);
  // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
  if (void *found = nullptr; std::sscanf(name, Shared::kName, &found) == 1) {
    shared = static_cast<Shared *>(found);
    return;
  }
  shared = new Shared;
  ExitGuard::start();
  mpi::Request request = 0;
  mpi.commIdup(mpi::kWorld, &shared->comm, &request);
  wait(request, /*maySleep=*/true);
  mpi.commSetErrhandler(shared->comm, mpi::kErrorsAreFatal);
  std::snprintf(name, sizeof(name), Shared::kName, static_cast<void *>(shared));
  mpi.commSetName(mpi::kSelf, name);

  // `MPI_Finalize` starts by deleting this attribute, whoever calls it.
  auto onFinalize = [](mpi::Comm, int, void *job, void *) {
    static_cast<Job *>(job)->leave();
    return 0;
  };
  int key = 0;
  mpi.commCreateKeyval(nullptr, onFinalize, &key, nullptr);
  mpi.commSetAttr(mpi::kSelf, key, this);
}

/// Runs once MPI has been finalised.
static void failAtExit(int status, void *process) {
  if (status != 0 || getpid() != *static_cast<pid_t *>(process))
    return;
  std::fflush(nullptr);
  abandonJob("this rank has exited while others were in a sharded call");
}

void Job::leave() {
  timespec deadline;
  clock_gettime(CLOCK_MONOTONIC, &deadline);
  deadline.tv_sec += kExitSeconds;
  if (pthread_mutex_clocklock(&shared->mutex, CLOCK_MONOTONIC, &deadline) != 0)
    abandonJob(
        "a rank has exited while one of its threads was in a sharded call");
  // The launcher may yet kill this process, for the sake of another.
  std::fflush(stdout);
  bool isEarly = false;
  while (agree({Step::Exit}, [] { return "has exited"; }))
    isEarly = true;
  // The others may catch their errors, and would then report success.
  if (isEarly)
    on_exit(failAtExit, &shared->process);
  ExitGuard::stop();
  mpi.commFree(&shared->comm);
  shared->hasLeft = true;
  release();
}

Part Job::getPart(int64_t points, int owner) const {
  int64_t share = points / size, extra = points % size;
  return {owner * share + std::min<int64_t>(owner, extra),
          share + (owner < extra)};
}

Failure Job::acquire() {
  if (getpid() != shared->process)
    return "the child of a fork is not a rank, and cannot make a sharded call";
  pthread_mutex_lock(&shared->mutex);
  if (!shared->hasLeft)
    return std::nullopt;
  release();
  return "this rank has left the job: MPI has been finalised";
}

void Job::release() { pthread_mutex_unlock(&shared->mutex); }

Failure Job::exchangeNumbers(int64_t own, int64_t *numbers) {
  *numbers = own;
  if (size == 1)
    return std::nullopt;
  if (Failure failure = acquire())
    return failure;
  Failure failure = agree({Step::Collective, /*key=*/0, own},
                          [] { return "is at the start of a call"; });
  for (int owner = 0; owner < size; ++owner)
    numbers[owner] = getCount(owner);
  release();
  return failure;
}

void Job::refuseCall(const std::string &reason) {
  Job *job = nullptr;
  if (get(job) || job->size == 1 || job->acquire())
    return;
  job->agree({Step::Fail}, [&] { return reason; });
  job->release();
}

void Job::wait(mpi::Request &request, bool maySleep) {
  using Clock = std::chrono::steady_clock;
  Clock::time_point since = Clock::now();
  while (true) {
    for (int spin = 0, isDone = 0; spin < 16; ++spin) {
      mpi.test(&request, &isDone, mpi::kIgnoreStatus);
      if (isDone)
        return;
    }
    auto waited = std::chrono::duration_cast<std::chrono::microseconds>(
        Clock::now() - since);
    // The rank that we wait for may need this processor. A sleep adds little to
    // the time that has passed already.
    if (maySleep && waited > kSpinTime)
      usleep(std::min(waited / 128, kLongestSleep).count());
    else
      sched_yield();
  }
}

void Job::gather(const void *own, void *all, int bytes) {
  mpi::Request request = 0;
  mpi.iallgather(own, bytes, mpi::kByte, all, bytes, mpi::kByte, shared->comm,
                 &request);
  wait(request, /*maySleep=*/true);
}

Failure Job::agree(Intent intent,
                   const std::function<std::string()> &describe) {
  gather(&intent, intents.data(), sizeof(Intent));
  auto find = [&](const auto &matches) {
    return std::find_if(intents.begin(), intents.end(), matches) -
           intents.begin();
  };
  auto odd = find([&](const Intent &other) {
    return other.step != intents[0].step || other.key != intents[0].key;
  });
  if (odd == size && intent.step != Step::Fail)
    return std::nullopt;

  Description own = {};
  describe().copy(own.data(), own.size() - 1);
  std::vector<Description> texts(size);
  gather(&own, texts.data(), sizeof(own));
  auto tell = [&](size_t owner, const char *verb = "") {
    return "rank " + std::to_string(owner) + " " + verb + texts[owner].data();
  };
  for (Step step : {Step::Fail, Step::Exit}) {
    auto owner = find([&](const Intent &other) { return other.step == step; });
    if (owner != size)
      return tell(owner, step == Step::Fail ? "failed: " : "");
  }
  return "the ranks disagree: " + tell(0) + ", but " + tell(odd);
}

void Job::exchange(const char *from, const std::function<Part(int)> &sent,
                   char *to, const std::function<Part(int)> &received) {
  requests.clear();
  auto post = [&](auto *function, auto *data, Part part, int peer) {
    for (int64_t done = 0; done < part.length; done += kMaxMessageBytes)
      function(data + part.start + done,
               static_cast<int>(std::min(part.length - done, kMaxMessageBytes)),
               mpi::kByte, peer, /*tag=*/0, shared->comm,
               &requests.emplace_back());
  };
  for (int distance = 1; distance < size; ++distance) {
    int source = (rank + size - distance) % size;
    int target = (rank + distance) % size;
    post(mpi.irecv, to, received(source), source);
    post(mpi.isend, from, sent(target), target);
  }
  // All ranks are here, and MPI makes progress only while they poll.
  for (mpi::Request &request : requests)
    wait(request, /*maySleep=*/false);
}
