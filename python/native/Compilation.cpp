// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiles on a thread of its own, so that the caller can handle Ctrl-C. Some
// steps of MLIR and LLVM cannot be stopped, and are left to finish there.

#include "Interrupts.h"

#include "Calls.h"

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <cstdlib>
#include <deque>
#include <functional>
#include <future>
#include <pthread.h>
#include <thread>

namespace nb = nanobind;
using namespace mlir::named;
using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kPollTime = 50ms;
/// After this, a terminal is told why nothing happens.
constexpr auto kNoticeTime = 5s;
/// How long the exit waits for compilations to stop.
constexpr auto kExitTime = 500ms;

static std::atomic<int> running = 0;
static std::atomic<bool> isExiting = false;

namespace {
struct Compilation {
  ~Compilation() {
    if (!namedExecutableIsNull(result))
      namedExecutableDestroy(result);
  }

  std::string program, entry;
  std::atomic<bool> isAbandoned = false;
  NamedExecutable result = {};
  std::string error;
};

/// Its threads never end. One that did would lock MLIR's caches as it left, at
/// a time when a `fork` does not wait for it.
class Pool {
public:
  std::future<void> run(std::function<void()> work) {
    Task task{std::move(work), {}};
    std::future<void> done = task.done.get_future();
    std::scoped_lock<std::mutex> lock(mutex);
    if (idle == tasks.size()) {
      std::thread([this] { serve(); }).detach();
      ++idle;
    }
    tasks.push_back(std::move(task));
    posted.notify_one();
    return done;
  }

private:
  struct Task {
    std::function<void()> work;
    std::promise<void> done;
  };

  [[noreturn]] void serve() {
    std::unique_lock<std::mutex> lock(mutex);
    while (true) {
      posted.wait(lock, [&] { return !tasks.empty(); });
      Task task = std::move(tasks.front());
      tasks.pop_front();
      --idle;
      lock.unlock();
      task.work();
      lock.lock();
      ++idle;
      task.done.set_value();
    }
  }

  std::mutex mutex;
  std::condition_variable posted;
  std::deque<Task> tasks;
  size_t idle = 0;
};
} // namespace

static Pool *pool = nullptr;

static void sayThatItIsSlow() {
  nb::handle stream = PySys_GetObject("stderr");
  if (stream && nb::hasattr(stream, "isatty") &&
      nb::bool_(stream.attr("isatty")()))
    PySys_FormatStderr("named_mlir: still compiling after %d s; Ctrl-C stops "
                       "it\n",
                       int(kNoticeTime.count()));
}

NamedExecutable python::compileInterruptibly(std::string_view program,
                                             std::string_view entry,
                                             NamedDevice device,
                                             uint32_t flags) {
  auto state = std::make_shared<Compilation>();
  state->program = program;
  state->entry = entry;
  ++running;
  std::future<void> done = pool->run([=]() mutable {
    auto shouldStop = [](void *state) {
      return static_cast<Compilation *>(state)->isAbandoned || isExiting;
    };
    state->result = namedExecutableCompileUntil(
        toRef(state->program), toRef(state->entry), device, flags, shouldStop,
        state.get(), appendTo, &state->error);
    state.reset();
    --running;
  });

  Clock::time_point notice = Clock::now() + kNoticeTime;
  while (withoutGIL([&] { return done.wait_for(kPollTime); }) !=
         std::future_status::ready) {
    if (PyErr_CheckSignals() != 0) {
      state->isAbandoned = true;
      throw nb::python_error();
    }
    if (Clock::now() >= notice) {
      notice = Clock::time_point::max();
      sayThatItIsSlow();
    }
  }
  if (namedExecutableIsNull(state->result))
    throw Error(state->error);
  return std::exchange(state->result, {});
}

/// Other threads go on while `exit` destroys LLVM's globals.
static void prepareForExit() {
  isExiting = true;
  for (Clock::time_point end = Clock::now() + kExitTime;
       running > 0 && Clock::now() < end;)
    std::this_thread::sleep_for(1ms);
  if (running == 0)
    return namedPrepareForExit();
  // The last handler runs first. Python has done its own part by now.
  on_exit(
      [](int status, void *) {
        std::fflush(nullptr);
        _exit(status);
      },
      nullptr);
}

void python::setUpCompilation() {
  Py_AtExit(prepareForExit);
  auto start = [] {
    running = 0;
    pool = new Pool;
  };
  start();
  pthread_atfork(nullptr, nullptr, start);
}
