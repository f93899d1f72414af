// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The threads of parallel loops: the little of OpenMP's runtime that compiled
// code needs, so that it runs without libomp and leaves a host's own alone.

#ifndef NAMED_RUNTIME_THREADS_H
#define NAMED_RUNTIME_THREADS_H

#include <cstdint>

namespace mlir::named::runtime {

/// Sends `signal` to each worker that a call is using. Safe in a handler.
void signalWorkers(int signal);

} // namespace mlir::named::runtime

// Each `named_rt_kmpc_X` stands in for `__kmpc_X`, as MLIR calls it for an
// `omp.parallel` that holds one `omp.wsloop`. The members of such a team never
// wait for each other, so any that gets no thread runs on the caller's. Threads
// may fork teams concurrently, and so may the child of a `fork`.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int32_t named_rt_kmpc_global_thread_num(void *location);
void named_rt_kmpc_push_num_threads(void *location, int32_t id, int32_t size);
void named_rt_kmpc_fork_call(void *location, int32_t count,
                             void (*body)(int32_t *, int32_t *, void *), ...);
void named_rt_kmpc_for_static_init_8u(void *location, int32_t id, int32_t kind,
                                      int32_t *isLast, uint64_t *first,
                                      uint64_t *last, int64_t *stride,
                                      int64_t step, int64_t chunk);
void named_rt_kmpc_for_static_fini(void *location, int32_t id);
void named_rt_kmpc_barrier(void *location, int32_t id);
}
// NOLINTEND(readability-identifier-naming)

#endif // NAMED_RUNTIME_THREADS_H
