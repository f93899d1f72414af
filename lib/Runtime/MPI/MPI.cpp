// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Loads libmpich.

#include "named/Runtime/MPI/MPI.h"

#include "named/Runtime/SymbolBinder.h"

#include <csignal>
#include <cstdlib>
#include <dlfcn.h>
#include <iterator>

using namespace mlir::named::runtime;

/// UCX, which MPICH may link, takes these signals from the host as it loads.
static void *openKeepingHandlers(const char *name) {
  constexpr int kSignals[] = {SIGBUS, SIGFPE, SIGHUP, SIGILL, SIGSEGV};
  struct sigaction handlers[std::size(kSignals)];
  for (size_t i = 0; i < std::size(kSignals); ++i)
    sigaction(kSignals[i], nullptr, &handlers[i]);
  void *handle = dlopen(name, RTLD_NOW | RTLD_LOCAL);
  for (size_t i = 0; i < std::size(kSignals); ++i)
    sigaction(kSignals[i], &handlers[i], nullptr);
  return handle;
}

static Failure open(void *&handle, std::string &name) {
  if (const char *given = std::getenv("NAMED_MPI_LIBRARY"); given && *given) {
    name = given;
    handle = openKeepingHandlers(given);
    if (!handle)
      return "cannot load NAMED_MPI_LIBRARY: " + std::string(dlerror());
    return std::nullopt;
  }
  std::string reasons;
  // The host's copy comes first, since a process can start MPI only once.
  for (bool isLoaded : {true, false}) {
    for (const char *candidate : {"libmpich.so.12", "libmpi.so.12"}) {
      name = candidate;
      handle = isLoaded ? dlopen(candidate, RTLD_NOW | RTLD_NOLOAD)
                        : openKeepingHandlers(candidate);
      if (handle)
        return std::nullopt;
      if (const char *reason = dlerror(); reason && !isLoaded)
        reasons += (reasons.empty() ? "" : "; ") + std::string(reason);
    }
  }
  return "a launcher started this process, but no MPICH was found (" + reasons +
         "); install it, or give its library in NAMED_MPI_LIBRARY";
}

Failure mpi::load(Library &library) {
  void *handle = nullptr;
  std::string name;
  if (Failure failure = open(handle, name))
    return failure;
  if (dlsym(handle, "ompi_mpi_comm_world"))
    return "'" + name + "' is Open MPI, but sharding needs MPICH's ABI";

  SymbolBinder binder(handle);
#define NAMED_BIND(member, symbol, parameters)                                 \
  binder.bind(library.member, #symbol);
  NAMED_MPI_FUNCTIONS(NAMED_BIND)
#undef NAMED_BIND
  if (const char *missing = binder.getMissing())
    return "'" + name + "' has no " + missing +
           "; sharding needs MPICH 3.1 or later";
  return std::nullopt;
}
