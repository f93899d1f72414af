add_named_library(NamedCodegenCommon
  Access.cpp
  Booleans.cpp
  Bufferize.cpp
  Buffers.cpp
  CSE.cpp
  Chains.cpp
  Collectives.cpp
  Composites.cpp
  Deallocation.cpp
  Destinations.cpp
  Division.cpp
  EntryPoints.cpp
  Failures.cpp
  Fusion.cpp
  Inline.cpp
  Legality.cpp
  LoopBuilder.cpp
  Loops.cpp
  Math.cpp
  Outline.cpp
  Pipelines.cpp
  Producers.cpp
  ReorderableRuns.cpp
  Reshapes.cpp
  RuntimeCalls.cpp
  Simplify.cpp
  SliceChains.cpp
  SplitFunctions.cpp
  Summation.cpp
  Tensors.cpp
  Threads.cpp
  Views.cpp

  USES NamedSupport
  MLIR_LIBS ${NAMED_ALL_UPSTREAM_LIBS}
)
