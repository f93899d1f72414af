add_named_library(NamedCAPIRun
  Builder.cpp
  Execution.cpp
  Import.cpp
  Job.cpp
  Tensor.cpp
  Transforms.cpp

  HEADERS named-c/Execution.h named-c/Job.h named-c/Tensor.h named-c/Transforms.h
  USES NamedCAPICheck NamedExecution
)
