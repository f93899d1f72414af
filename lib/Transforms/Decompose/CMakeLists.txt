add_named_library(NamedDecompose
  Attention.cpp
  Decompositions.cpp
  Windows.cpp

  USES NamedBuilder
)
