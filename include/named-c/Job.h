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

#ifdef __cplusplus
}
#endif
// NOLINTEND

#endif // NAMED_C_JOB_H
