add_named_library(NamedCodegenNVPTX
  Dataflow.cpp
  DeviceMemory.cpp
  EmitKernels.cpp
  Evaluator.cpp
  Fold.cpp
  Group.cpp
  KernelBuilder.cpp
  LoopKernel.cpp
  MemoryBuilder.cpp
  Nest.cpp
  OutlineKernels.cpp
  Pipeline.cpp
  PointwiseKernel.cpp
  ProductKernel.cpp
  ProductStrategy.cpp
  ReductionKernel.cpp
  ScalarMultiplier.cpp
  ScanKernel.cpp
  Serialize.cpp
  Strategy.cpp
  Target.cpp
  Team.cpp
  TensorCoreMultiplier.cpp
  ToLoops.cpp
  Toolkit.cpp

  USES NamedCodegenCommon
  MLIR_LIBS MLIRNVVMTarget MLIRNVVMToLLVMIRTranslation
)
set_source_files_properties(Toolkit.cpp PROPERTIES
  COMPILE_DEFINITIONS NAMED_CUDA_TOOLKIT="${NAMED_CUDA_TOOLKIT}")
