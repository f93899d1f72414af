add_named_library(NamedVmap
  Batching.cpp
  BatchingRules.cpp
  VmapPass.cpp

  USES NamedDecompose
)
