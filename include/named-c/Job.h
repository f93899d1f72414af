// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The job of a sharded program: the processes that one `mpiexec` started, or
// else this process alone. The conventions are those of Tensor.h.

#ifndef NAMED_C_JOB_H
#define NAMED_C_JOB_H

#include "mlir-c/Support.h"

// NOLINTBEGIN
#ifdef __cplusplus
extern "C" {
#endif

/// Stores this process's rank, and the number of ranks. Under a launcher, the
/// first call starts MPI unless the host has, and waits for all ranks; a
/// sharded function does the same when it is first called.
MLIR_CAPI_EXPORTED MlirLogicalResult namedJobJoin(int32_t *rank, int32_t *ranks,
                                                  MlirStringCallback onError,
                                                  void *userData);

/// Stores what `named.part` gives this rank for `size`. Joins the job.
MLIR_CAPI_EXPORTED MlirLogicalResult
namedJobFindPart(int64_t size, int64_t *start, int64_t *length,
                 MlirStringCallback onError, void *userData);

/// Stores each rank's `number` in `numbers`, in the order of the ranks. All
/// ranks must call it at the same point; it fails on all if one does something
/// else.
MLIR_CAPI_EXPORTED MlirLogicalResult
namedJobExchange(int64_t number, int64_t *numbers, MlirStringCallback onError,
                 void *userData);

/// Replaces a sharded call that this rank cannot make. It waits for that
/// call on the other ranks, and fails it with `reason`.
MLIR_CAPI_EXPORTED void namedJobRefuseCall(MlirStringRef reason);

/// Stores a number that is the same on all ranks and differs from job to job,
/// if MPICH's `mpiexec` started several. It does not join the job.
MLIR_CAPI_EXPORTED bool namedJobGetSeed(uint64_t *seed);

#ifdef __cplusplus
}
#endif
// NOLINTEND

#endif // NAMED_C_JOB_H
