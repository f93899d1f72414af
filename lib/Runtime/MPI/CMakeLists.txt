add_named_library(NamedRuntimeMPI NO_MLIR
  Collectives.cpp
  Combine.cpp
  Hydra.cpp
  Job.cpp
  Launcher.cpp
  MPI.cpp

  USES NamedRuntime
)
