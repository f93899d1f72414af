add_named_library(NamedTosaModels
  TosaModels.cpp

  USES NamedNameAnalysis
  MLIR_LIBS MLIRTosaDialect
)
