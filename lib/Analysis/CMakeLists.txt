add_named_library(NamedNameAnalysis
  Axes/AxisGraph.cpp
  Axes/AxisInference.cpp
  Axes/CallSummaries.cpp
  Axes/Clash.cpp
  Axes/Collisions.cpp
  Axes/Display.cpp
  Axes/Findings.cpp
  Axes/Hints.cpp
  Axes/Independence.cpp
  Axes/Meeting.cpp
  Axes/Mixing.cpp
  Axes/Regrouping.cpp
  Axes/Reordering.cpp
  Axes/Selection.cpp
  Axes/SignatureNames.cpp
  Axes/SymbolicSizes.cpp
  Axes/Tensors.cpp
  Axes/Transfer.cpp
  Axes/ValueFacts.cpp
  Axes/Walk.cpp
  Checker.cpp
  ControlFlow.cpp
  Declarations.cpp
  ExternalModels.cpp
  InferredNames.cpp
  NameAnalysis.cpp
  Program.cpp
  ProgramBuilder.cpp
  RuleBook.cpp
  SchemaRules.cpp
  SignatureLoops.cpp
  Solver.cpp

  USES NamedDialect NamedSchema NamedSupport
  MLIR_LIBS MLIRArithDialect MLIRCallInterfaces MLIRCastInterfaces MLIRControlFlowInterfaces
    MLIRDestinationStyleOpInterface MLIRLoopLikeInterface MLIRTensorDialect
)
