add_named_library(NamedCodegenToLLVM
  Booleans.cpp
  CheckLowered.cpp
  Collectives.cpp
  EntryPoints.cpp
  Failures.cpp
  Heap.cpp
  Math.cpp
  Outline.cpp
  RuntimeCalls.cpp
  SplitFunctions.cpp
  Threads.cpp

  USES NamedCodegenPasses
  MLIR_LIBS ${NAMED_ALL_UPSTREAM_LIBS}
)
