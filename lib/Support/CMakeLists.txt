add_named_library(NamedSupport
  IteratorTypes.cpp
  Notice.cpp
  OutputFile.cpp
  Patterns.cpp
  ReadFile.cpp
  Source.cpp
  Stack.cpp
  Trial.cpp
  Version.cpp

  MLIR_LIBS MLIRBytecodeReader MLIRIR MLIRParser MLIRRewrite
)
