add_named_library(NamedTensorModels
  TensorModels.cpp

  USES NamedNameAnalysis
  MLIR_LIBS MLIRTensorDialect
)
