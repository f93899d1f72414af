add_named_library(NamedTransforms
  Builder.cpp
  Erasure.cpp
  Inference.cpp
  Passes.cpp
  Remarks.cpp

  DEPENDS NamedTransformsPassIncGen
  LINK_LIBS NamedAnalysis
)
target_include_directories(NamedTransforms PRIVATE ${PROJECT_SOURCE_DIR}/lib)
