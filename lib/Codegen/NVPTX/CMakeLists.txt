add_named_library(NamedCodegenNVPTX
  DeviceMemory.cpp
  OutlineKernels.cpp
  Serialize.cpp
  Target.cpp
  Toolkit.cpp
  Kernels/EmitKernels.cpp
  Kernels/Evaluator.cpp
  Kernels/KernelBuilder.cpp
  Kernels/LoopKernel.cpp
  Kernels/MatmulKernel.cpp
  Kernels/MemoryBuilder.cpp
  Kernels/Nest.cpp
  Kernels/PointwiseKernel.cpp
  Kernels/ReductionKernel.cpp
  Kernels/ScalarMultiplier.cpp
  Kernels/ScanKernel.cpp
  Kernels/Team.cpp
  Kernels/TensorCoreMultiplier.cpp
  Kernels/ToLoops.cpp
  Schedule/Dataflow.cpp
  Schedule/Fold.cpp
  Schedule/Group.cpp
  Schedule/MatmulStrategy.cpp
  Schedule/Strategy.cpp

  USES NamedCodegenLoops NamedCodegenToLLVM
  MLIR_LIBS MLIRGPUToLLVMIRTranslation MLIRLLVMToLLVMIRTranslation
    MLIRNVVMTarget MLIRNVVMToLLVMIRTranslation
)
set_source_files_properties(Toolkit.cpp PROPERTIES
  COMPILE_DEFINITIONS NAMED_CUDA_TOOLKIT="${NAMED_CUDA_TOOLKIT}")
