// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A pool of threads, each with a mailbox. It holds no lock, so that the child
// of a `fork` has only to forget it.

#include "named/Runtime/Threads.h"

#include "named/Runtime/CallState.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <csignal>
#include <cstdarg>
#include <cstdlib>
#include <linux/futex.h>
#include <mutex>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace mlir::named;

namespace {

/// Long enough to bridge the gap between two kernels, or two calls.
constexpr std::chrono::microseconds kSpinTime{1000};
constexpr size_t kStackBytes = size_t{8} << 20;

struct Team {
  void (*body)(int32_t *, int32_t *, void *) = nullptr;
  void *captures = nullptr;
  unsigned size = 1;
  /// The caller's, so that results do not depend on who computes them.
  femode_t floatMode = {};
  runtime::Interrupt *interrupt = nullptr;
  /// The failure of the first member that has one, and so of the first such
  /// iteration, whatever the team's size.
  runtime::Failure failure;
  unsigned failedMember = runtime::kMaxThreads;
  std::mutex failureMutex;
};

/// What this thread is running.
struct Membership {
  Team *team = nullptr;
  unsigned index = 0;
};

enum class State : uint32_t {
  Idle,
  /// Idle, and the worker must be woken.
  Asleep,
  Posted,
  Running,
  /// Running, and the owner must be woken.
  Awaited,
};

/// A thread that serves one owner at a time.
class alignas(128) Worker {
public:
  /// Hands `member` to the thread, unless it has an owner or cannot be started.
  /// On success the caller owns it until `finish`.
  bool post(Membership member);

  /// Returns once the member has run; here, if the thread has not taken it.
  void finish();

  void signal(int number) const {
    if (isOwned && isStarted)
      pthread_kill(thread, number);
  }

  Worker *getNext() const { return next; }
  void setNext(Worker *worker) { next = worker; }

  void forgetThread() {
    isStarted = false;
    state = State::Idle;
    isOwned = false;
  }

private:
  bool start();
  [[noreturn]] void serve();
  bool change(State from, State to) {
    return state.compare_exchange_strong(from, to);
  }
  /// Waits while the state is `from`: by spinning, then as `sleeping`.
  void waitWhile(State from, State sleeping);
  void wake() { syscall(SYS_futex, &state, FUTEX_WAKE_PRIVATE, INT32_MAX); }

  std::atomic<State> state = State::Idle;
  std::atomic<bool> isOwned = false;
  std::atomic<bool> isStarted = false;
  pthread_t thread = {};
  Membership task;
  /// Links the workers of one owner.
  Worker *next = nullptr;
};

std::array<Worker, runtime::kMaxThreads - 1> workers;
thread_local Membership self;
thread_local unsigned nextTeamSize = 1;

} // namespace

static void run(Membership member) {
  Membership outer = self;
  self = member;
  Team &team = *member.team;
  runtime::CallState share;
  share.interrupt = team.interrupt;
  runtime::Failure failure = share.runShare(team.body, team.captures);
  self = outer;
  if (!failure)
    return;
  std::scoped_lock<std::mutex> lock(team.failureMutex);
  if (member.index < team.failedMember) {
    team.failedMember = member.index;
    team.failure = std::move(failure);
  }
}

void Worker::waitWhile(State from, State sleeping) {
  using Clock = std::chrono::steady_clock;
  Clock::time_point deadline = Clock::now() + kSpinTime;
  do {
    for (int spin = 0; spin < 128; ++spin) {
      if (state != from)
        return;
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
    // The thread that we wait for may need this processor.
    sched_yield();
  } while (Clock::now() < deadline);
  if (change(from, sleeping))
    while (state == sleeping)
      syscall(SYS_futex, &state, FUTEX_WAIT_PRIVATE, sleeping, nullptr);
}

void Worker::serve() {
  while (true) {
    waitWhile(State::Idle, State::Asleep);
    if (!change(State::Posted, State::Running))
      continue;
    fesetmode(&task.team->floatMode);
    run(task);
    if (state.exchange(State::Idle) == State::Awaited)
      wake();
  }
}

bool Worker::start() {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  // The host's signals are for the host's threads. SIGURG interrupts a call.
  sigset_t blocked;
  sigfillset(&blocked);
  for (int fault : {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGURG})
    sigdelset(&blocked, fault);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  auto main = [](void *worker) -> void * {
    static_cast<Worker *>(worker)->serve();
  };
  isStarted = pthread_create(&thread, &attributes, main, this) == 0;
  pthread_attr_destroy(&attributes);
  return isStarted;
}

bool Worker::post(Membership member) {
  if (isOwned.exchange(true))
    return false;
  if (!isStarted && !start()) {
    isOwned = false;
    return false;
  }
  task = member;
  if (state.exchange(State::Posted) == State::Asleep)
    wake();
  return true;
}

void Worker::finish() {
  if (change(State::Posted, State::Idle))
    run(task);
  else
    waitWhile(State::Running, State::Awaited);
  isOwned = false;
}

[[gnu::constructor]] static void forgetThreadsOnFork() {
  pthread_atfork(nullptr, nullptr, [] {
    for (Worker &worker : workers)
      worker.forgetThread();
  });
}

void runtime::signalWorkers(int signal) {
  for (const Worker &worker : workers)
    worker.signal(signal);
}

int32_t named_rt_kmpc_global_thread_num(void *) { return 0; }

void named_rt_kmpc_push_num_threads(void *, int32_t, int32_t size) {
  nextTeamSize = size;
}

static void runTeam(void (*body)(int32_t *, int32_t *, void *),
                    void *captures) {
  runtime::CallState &call = runtime::CallState::getCurrent();
  Team team;
  team.body = body;
  team.captures = captures;
  team.size = self.team ? 1 : nextTeamSize;
  team.interrupt = call.interrupt;
  fegetmode(&team.floatMode);

  Worker *owned = nullptr;
  unsigned index = 1;
  for (Worker &worker : workers) {
    if (index == team.size)
      break;
    if (!worker.post({&team, index}))
      continue;
    worker.setNext(owned);
    owned = &worker;
    ++index;
  }
  run({&team, 0});
  for (; index < team.size; ++index)
    run({&team, index});
  while (Worker *worker = owned) {
    owned = worker->getNext();
    worker->finish();
  }
  call.report("", team.failure);
}

void named_rt_kmpc_fork_call(void *, int32_t count,
                             void (*body)(int32_t *, int32_t *, void *), ...) {
  // MLIR passes all captures in one struct, if there are any.
  va_list arguments;
  va_start(arguments, body);
  void *captures = count ? va_arg(arguments, void *) : nullptr;
  va_end(arguments);
  runTeam(body, captures);
  // The code that follows would use the team's unfinished results.
  runtime::CallState::getCurrent().leaveIfInterrupted();
}

void named_rt_kmpc_for_static_init_8u(void *, int32_t, int32_t, int32_t *,
                                      uint64_t *first, uint64_t *last,
                                      int64_t *, int64_t, int64_t) {
  // Both ends are included, and an empty range wraps around.
  uint64_t total = *last - *first + 1;
  uint64_t share = total / self.team->size, extra = total % self.team->size;
  *first += self.index * share + std::min<uint64_t>(self.index, extra);
  *last = *first + share + (self.index < extra) - 1;
}

void named_rt_kmpc_for_static_fini(void *, int32_t) {}

/// It ends the team's only loop, and `fork_call` then waits for all members.
void named_rt_kmpc_barrier(void *, int32_t) {}
