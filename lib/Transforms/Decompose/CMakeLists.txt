add_named_library(NamedDecompose
  Attention.cpp
  Composites.cpp
  DecomposePass.cpp
  Decompositions.cpp
  Windows.cpp

  USES NamedBuilder
)
