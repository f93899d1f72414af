// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Moves work to a larger stack where that is needed.

#include "named/Support/Stack.h"

#include "llvm/Support/Errno.h"

#include <pthread.h>

/// For a new thread's own data, and so that nested requests fit too.
constexpr size_t kSpareBytes = size_t{4} << 20;

/// The bottom and the size of this thread's stack.
static std::pair<uintptr_t, size_t> findStack() {
  pthread_attr_t attributes;
  void *bottom = nullptr;
  size_t bytes = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &bottom, &bytes);
    pthread_attr_destroy(&attributes);
  }
  return {reinterpret_cast<uintptr_t>(bottom), bytes};
}

llvm::Error mlir::named::withStack(size_t bytes,
                                   llvm::function_ref<llvm::Error()> body) {
  thread_local const auto stack = findStack();
  size_t free =
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - stack.first;
  // A coroutine may run on a stack of its own, whose size is not known.
  if (bytes <= free && free <= stack.second)
    return body();

  std::optional<llvm::Error> result;
  auto run = [&] { result = body(); };
  auto start = [](void *closure) -> void * {
    (*static_cast<decltype(run) *>(closure))();
    return nullptr;
  };
  // `llvm::thread` would end the process if it could not start one.
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes + kSpareBytes);
  pthread_t thread;
  int code = pthread_create(&thread, &attributes, start, &run);
  pthread_attr_destroy(&attributes);
  if (code != 0)
    return llvm::createStringError("cannot start a thread with a stack of " +
                                   llvm::Twine(bytes >> 20) +
                                   " MiB: " + llvm::sys::StrError(code));
  pthread_join(thread, nullptr);
  return std::move(*result);
}
