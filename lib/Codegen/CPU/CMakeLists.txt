add_named_library(NamedCodegenCPU
  Approximations.cpp
  BandKernel.cpp
  Copy.cpp
  EmitKernels.cpp
  Host.cpp
  KernelBuilder.cpp
  Launch.cpp
  Nest.cpp
  OpAnalysis.cpp
  PackedProduct.cpp
  Pipeline.cpp
  ProductKernel.cpp
  RowKernel.cpp
  Schedule.cpp
  SelectSchedules.cpp
  SmallLoops.cpp
  Strategy.cpp
  Temporaries.cpp
  ThinProduct.cpp
  VectorKernel.cpp

  LINK_LIBS
  NamedCodegenCommon
)
target_include_directories(NamedCodegenCPU PRIVATE ${PROJECT_SOURCE_DIR}/lib)
