add_named_library(NamedCheck
  Erasure.cpp
  Inference.cpp
  NamePreservingPasses.cpp
  NameReach.cpp
  Passes.cpp
  Remarks.cpp

  USES NamedAnalysis
  MLIR_LIBS MLIRFuncDialect MLIRPass MLIRTransforms MLIRUBDialect
)
