add_named_library(NamedAnalysis
  Checker.cpp
  NameAnalysis.cpp
  Program.cpp
  ProgramBuilder.cpp
  SignatureModels.cpp
  Solver.cpp

  LINK_LIBS NamedDialect
)
