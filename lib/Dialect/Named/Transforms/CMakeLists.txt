add_named_library(NamedCheck
  Erasure.cpp
  NameChoice.cpp
  NamePreservingPasses.cpp
  NameReach.cpp
  Passes.cpp
  Remarks.cpp
  TypeWriter.cpp

  USES NamedAnalysis
  MLIR_LIBS MLIRFuncDialect MLIRPass MLIRTransforms MLIRUBDialect
)
