// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Python acts on Ctrl-C only once a call has returned. A handler ahead of its
// own counts them, and at the second starts a timer that stops the call.

#include "Interrupts.h"

#include "Bindings.h"

#include <atomic>
#include <csignal>
#include <ctime>
#include <pthread.h>
#include <unistd.h>

namespace nb = nanobind;
using namespace mlir::named;

constexpr long kTickNanoseconds = 1'000'000;
/// A call that waits for a GPU or for other ranks, or that runs in a library,
/// cannot be stopped. If it lasts this much longer, the process ends.
constexpr int kMaxTicks = 1500;
/// `signal.signal` replaces our handler, as a notebook does for each cell. To
/// ask the kernel at each call would cost too much.
constexpr long kRecheckNanoseconds = 10'000'000;

static pthread_t mainThread;
static pid_t mainThreadID;
static struct sigaction pythonHandler, tickHandler;
static timer_t timer;
/// The times that Ctrl-C has come in this call, or -1 outside of one.
static std::atomic<int> presses = -1;
static std::atomic<int> ticks = 0;
static std::atomic<bool> isTicking = false;

static void onTick(int, siginfo_t *, void *context) {
  if (!isTicking)
    return;
  if (pthread_equal(pthread_self(), mainThread) && ++ticks > kMaxTicks) {
    constexpr char kMessage[] =
        "named_mlir: the call cannot be stopped, so Ctrl-C ends the process\n";
    [[maybe_unused]] ssize_t written =
        write(STDERR_FILENO, kMessage, sizeof(kMessage) - 1);
    std::signal(SIGINT, SIG_DFL);
    raise(SIGINT);
  }
  namedCallInterrupt(context);
}

static void startTicking() {
  struct sigaction action = {};
  action.sa_sigaction = onTick;
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART;
  sigevent event = {};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGURG;
  event._sigev_un._tid = mainThreadID;
  if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0)
    return;
  sigaction(SIGURG, &action, &tickHandler);
  ticks = 0;
  isTicking = true;
  itimerspec period = {{0, kTickNanoseconds}, {0, kTickNanoseconds}};
  timer_settime(timer, 0, &period, nullptr);
}

static void onInterrupt(int number) {
  // The main thread alone keeps the count, so that it cannot leave meanwhile.
  if (presses >= 0 && !pthread_equal(pthread_self(), mainThread)) {
    pthread_kill(mainThread, number);
    return;
  }
  int error = errno;
  pythonHandler.sa_handler(number);
  if (presses >= 0) {
    if (++presses == 2)
      startTicking();
  }
  errno = error;
}

/// A program that handles or ignores Ctrl-C itself is left alone.
static void installHandler() {
  struct sigaction current;
  sigaction(SIGINT, nullptr, &current);
  if (current.sa_handler == onInterrupt)
    return;
  nb::module_ signals = nb::module_::import_("_signal");
  if (!signals.attr("getsignal")(SIGINT).is(
          signals.attr("default_int_handler")))
    return;
  // Another library's handler may come ahead of ours, and call it.
  if (!pythonHandler.sa_handler)
    pythonHandler = current;
  if (current.sa_handler != pythonHandler.sa_handler ||
      current.sa_handler == SIG_DFL || current.sa_handler == SIG_IGN ||
      (current.sa_flags & SA_SIGINFO))
    return;
  current.sa_handler = onInterrupt;
  sigaction(SIGINT, &current, nullptr);
}

python::InterruptibleCall::InterruptibleCall()
    : isWatched(pthread_equal(pthread_self(), mainThread)) {
  if (!isWatched)
    return;
  static int64_t nextCheck = 0;
  timespec time;
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  if (int64_t now = time.tv_sec * 1'000'000'000 + time.tv_nsec;
      now >= nextCheck) {
    nextCheck = now + kRecheckNanoseconds;
    installHandler();
  }
  presses.store(0, std::memory_order_relaxed);
}

python::InterruptibleCall::~InterruptibleCall() {
  if (!isWatched)
    return;
  presses.store(-1, std::memory_order_relaxed);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  if (!isTicking)
    return;
  isTicking = false;
  timer_delete(timer);
  sigaction(SIGURG, &tickHandler, nullptr);
}

void python::setUpInterrupts() {
  nb::object thread = nb::module_::import_("threading").attr("main_thread")();
  mainThread = nb::cast<pthread_t>(thread.attr("ident"));
  mainThreadID = nb::cast<pid_t>(thread.attr("native_id"));
  pthread_atfork(nullptr, nullptr, [] {
    mainThread = pthread_self();
    mainThreadID = gettid();
    presses = -1;
  });
}
