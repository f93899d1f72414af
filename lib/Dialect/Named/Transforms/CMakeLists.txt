add_named_library(NamedTransforms
  Erasure.cpp
  Inference.cpp
  Passes.cpp

  DEPENDS NamedTransformsPassIncGen
  LINK_LIBS NamedAnalysis
)
