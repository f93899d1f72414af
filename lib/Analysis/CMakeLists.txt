add_named_library(NamedAnalysis
  Checker.cpp
  HistoryFlow.cpp
  Models/LinalgModels.cpp
  Models/Models.cpp
  Models/StableHLO.cpp
  Models/TensorModels.cpp
  Models/TosaModels.cpp
  NameAnalysis.cpp
  Program.cpp
  ProgramBuilder.cpp
  RuleBook.cpp
  SchemaRules.cpp
  Solver.cpp

  LINK_LIBS NamedDialect NamedSchema
)
target_include_directories(NamedAnalysis PRIVATE ${PROJECT_SOURCE_DIR}/lib)
