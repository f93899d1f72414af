add_named_library(NamedDecompose
  Attention.cpp
  Composites.cpp
  DecomposePass.cpp
  Decompositions.cpp
  IndexingComposites.cpp
  WindowComposites.cpp
  Windows.cpp

  USES NamedBuilder
)
