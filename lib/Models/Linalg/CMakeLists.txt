add_named_library(NamedLinalgModels
  LinalgModels.cpp

  USES NamedNameAnalysis
  MLIR_LIBS MLIRArithDialect MLIRLinalgDialect MLIRTensorDialect
)
