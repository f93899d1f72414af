add_named_library(NamedCAPICheck
  Analysis.cpp
  Dialect.cpp
  Schema.cpp
  SchemaRule.cpp

  HEADERS named-c/Analysis.h named-c/Dialect.h named-c/Operators.h named-c/Schema.h
  USES NamedCheck
  MLIR_LIBS MLIRControlFlowDialect
)
named_link_upstream_c_api(NamedCAPICheck PUBLIC MLIRCAPIIR)
