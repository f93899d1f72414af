// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What compiled code calls for the ops of CollectiveOps.td.

#ifndef NAMED_RUNTIME_MPI_COLLECTIVES_H
#define NAMED_RUNTIME_MPI_COLLECTIVES_H

#include <cstdint>

// Each may fail, and `where` then starts the message. All but `named_rt_part`
// make the call one of the job: until it returns no other thread can make such
// a call, and it fails on all ranks or on none. `to` and `from` are contiguous
// buffers of the call, `from` has the `rank` `sizes`, and `element` is their
// element type as MLIR spells it.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

/// `ranks` is 0 if any number will do.
void named_rt_join(const char *program, int64_t ranks, const int64_t *sizes,
                   int64_t count, const char *where);

/// Fails unless `from` has the same sizes and bits on all ranks. The message
/// calls it `title`.
void named_rt_compare(const void *from, const int64_t *sizes, int64_t rank,
                      int64_t elementBytes, const char *title,
                      const char *where);

/// For the host, after each call of a function that has a `named.join`, with
/// its `failure` or null. If the call has failed before that op, this tells the
/// other ranks.
void named_rt_end_sharded_call(const char *failure);

/// Stores a start and a length.
void named_rt_part(int64_t size, int64_t *part, const char *where);

void named_rt_all_reduce(void *to, const void *from, const int64_t *sizes,
                         int64_t rank, const char *element,
                         int64_t elementBytes, const char *by,
                         const char *where);

/// `to` has the size `total` along `dim`.
void named_rt_all_gather(void *to, const void *from, const int64_t *sizes,
                         int64_t rank, const char *element,
                         int64_t elementBytes, int64_t dim, int64_t total,
                         const char *where);
}
// NOLINTEND(readability-identifier-naming)

#endif // NAMED_RUNTIME_MPI_COLLECTIVES_H
