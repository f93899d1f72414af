add_named_library(NamedCompiler
  Pipelines.cpp
  Registration.cpp
  Stages.cpp

  HEADERS named/Compiler
  USES NamedCodegenBufferize NamedCodegenCPU NamedCodegenFusion NamedCodegenNVPTX
    NamedToLinalg NamedTransforms
)
