add_named_library(NamedNameAnalysis
  Checker.cpp
  ControlFlow.cpp
  ExternalModels.cpp
  HistoryFlow.cpp
  NameAnalysis.cpp
  Program.cpp
  ProgramBuilder.cpp
  RuleBook.cpp
  SchemaRules.cpp
  Solver.cpp

  USES NamedDialect NamedSchema NamedSupport
  MLIR_LIBS MLIRCallInterfaces MLIRControlFlowInterfaces
    MLIRDestinationStyleOpInterface MLIRLoopLikeInterface MLIRTensorDialect
)
