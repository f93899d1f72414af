add_named_library(NamedDecompose
  Attention.cpp
  Composites.cpp
  DecomposePass.cpp
  Decompositions.cpp
  EmbeddingBag.cpp
  IndexingComposites.cpp
  Interpolations.cpp
  RandomComposites.cpp
  WindowComposites.cpp
  Windows.cpp

  USES NamedBuilder
)
