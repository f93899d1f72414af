// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The part of MPICH's ABI that the runtime uses, declared here so that MPI is
// needed neither to build nor, on one rank, to run.

#ifndef NAMED_RUNTIME_MPI_MPI_H
#define NAMED_RUNTIME_MPI_MPI_H

#include "named/Runtime/Call.h"

namespace mlir::named::runtime::mpi {

using Comm = int;
using Request = int;
using Callback = int (*)(Comm, int, void *, void *);

constexpr Comm kWorld = 0x44000000;
constexpr Comm kSelf = 0x44000001;
constexpr int kByte = 0x4c00010d;
constexpr int kErrorsAreFatal = 0x54000000;
constexpr int kThreadSerialized = 2;
constexpr intptr_t kIgnoreStatus = 1;
constexpr size_t kMaxObjectName = 128;

// The member, the symbol, and the parameters.
#define NAMED_MPI_FUNCTIONS(X)                                                 \
  X(initialized, MPI_Initialized, (int *))                                     \
  X(initThread, MPI_Init_thread, (int *, char ***, int, int *))                \
  X(finalized, MPI_Finalized, (int *))                                         \
  X(finalize, MPI_Finalize, ())                                                \
  X(commRank, MPI_Comm_rank, (Comm, int *))                                    \
  X(commSize, MPI_Comm_size, (Comm, int *))                                    \
  X(commIdup, MPI_Comm_idup, (Comm, Comm *, Request *))                        \
  X(commFree, MPI_Comm_free, (Comm *))                                         \
  X(commSetErrhandler, MPI_Comm_set_errhandler, (Comm, int))                   \
  X(commGetName, MPI_Comm_get_name, (Comm, char *, int *))                     \
  X(commSetName, MPI_Comm_set_name, (Comm, const char *))                      \
  X(commCreateKeyval, MPI_Comm_create_keyval,                                  \
    (void *, Callback, int *, void *))                                         \
  X(commSetAttr, MPI_Comm_set_attr, (Comm, int, void *))                       \
  X(isend, MPI_Isend, (const void *, int, int, int, int, Comm, Request *))     \
  X(irecv, MPI_Irecv, (void *, int, int, int, int, Comm, Request *))           \
  X(iallgather, MPI_Iallgather,                                                \
    (const void *, int, int, void *, int, int, Comm, Request *))               \
  X(test, MPI_Test, (Request *, int *, intptr_t))

struct Library {
  // NOLINTBEGIN(bugprone-macro-parentheses)
#define NAMED_DECLARE(member, symbol, parameters)                              \
  int(*member) parameters = nullptr;
  NAMED_MPI_FUNCTIONS(NAMED_DECLARE)
#undef NAMED_DECLARE
  // NOLINTEND(bugprone-macro-parentheses)
};

/// Loads `NAMED_MPI_LIBRARY`, or else the MPICH that the host or the system
/// has. It stays loaded.
Failure load(Library &library);

} // namespace mlir::named::runtime::mpi

#endif // NAMED_RUNTIME_MPI_MPI_H
