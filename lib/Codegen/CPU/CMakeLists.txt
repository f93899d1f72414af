add_named_library(NamedCodegenCPU
  Pipeline.cpp

  LINK_LIBS
  NamedCodegenCommon
)
