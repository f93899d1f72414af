add_named_library(NamedCodegenCPU
  Approximations.cpp
  BandKernel.cpp
  Combining.cpp
  Copy.cpp
  EmitKernels.cpp
  Factors.cpp
  FusedOps.cpp
  Grouping.cpp
  Host.cpp
  KernelBuilder.cpp
  Launch.cpp
  Nest.cpp
  OpAnalysis.cpp
  PackedProduct.cpp
  Pipeline.cpp
  ProductKernel.cpp
  ProductStrategy.cpp
  ReductionTasks.cpp
  RowKernel.cpp
  Schedule.cpp
  SelectSchedules.cpp
  SmallLoops.cpp
  Strategy.cpp
  Temporaries.cpp
  ThinProduct.cpp
  VectorKernel.cpp

  USES NamedCodegenCommon
  LINK_COMPONENTS TargetParser
)
