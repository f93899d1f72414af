add_named_library(NamedCodegenLoops
  Access.cpp
  Allocations.cpp
  CarriedBuffers.cpp
  Copies.cpp
  LoopBuilder.cpp
  Loops.cpp
  ReorderableRuns.cpp
  Summation.cpp

  USES NamedCodegenPasses
  MLIR_LIBS ${NAMED_ALL_UPSTREAM_LIBS}
)
