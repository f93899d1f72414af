add_named_library(NamedVmap
  Batching.cpp
  BatchingRules.cpp
  ControlFlow.cpp
  VmapPass.cpp

  USES NamedDecompose
)
