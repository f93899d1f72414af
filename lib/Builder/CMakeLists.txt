add_named_library(NamedBuilder
  Builder.cpp
  ControlFlow.cpp
  Emitter.cpp
  FunctionCopy.cpp
  Functions.cpp
  OpView.cpp
  ScanBuilder.cpp
  TensorExpr.cpp

  HEADERS named/Dialect/Named/Transforms/Builder.h
  USES NamedCheck
  MLIR_LIBS MLIRSCFDialect
)
