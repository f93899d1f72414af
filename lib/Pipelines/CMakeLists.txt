add_named_library(NamedCompiler
  Pipelines.cpp
  Registration.cpp

  HEADERS named/Compiler
  USES NamedCodegenCPU NamedCodegenNVPTX NamedCodegenPrepare NamedToLinalg
)
