add_named_library(NamedCodegenFusion
  Attention.cpp
  Destinations.cpp
  Fusion.cpp
  Invariants.cpp
  Producers.cpp
  Reshapes.cpp

  USES NamedCodegenLoops NamedCodegenPrepare
)
