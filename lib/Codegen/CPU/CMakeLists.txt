add_named_library(NamedCodegenCPU
  Approximations.cpp
  Host.cpp
  SmallLoops.cpp
  Kernels/AttentionKernel.cpp
  Kernels/Combining.cpp
  Kernels/Copy.cpp
  Kernels/EmitKernels.cpp
  Kernels/KernelBuilder.cpp
  Kernels/Launch.cpp
  Kernels/MatmulKernel.cpp
  Kernels/Nest.cpp
  Kernels/PackedMatmul.cpp
  Kernels/PanelCache.cpp
  Kernels/ReductionTasks.cpp
  Kernels/RowKernel.cpp
  Kernels/SkinnyMatmul.cpp
  Kernels/Temporaries.cpp
  Kernels/VectorKernel.cpp
  Schedule/Factors.cpp
  Schedule/FusedOps.cpp
  Schedule/Grouping.cpp
  Schedule/MatmulStrategy.cpp
  Schedule/OpAnalysis.cpp
  Schedule/Schedule.cpp
  Schedule/SelectSchedules.cpp
  Schedule/Strategy.cpp

  USES NamedCodegenLoops NamedCodegenToLLVM
  LINK_COMPONENTS TargetParser
)
