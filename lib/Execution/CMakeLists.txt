add_named_library(NamedExecution
  Cache.cpp
  Callable.cpp
  ContextPool.cpp
  CopyKernel.cpp
  DiskCache.cpp
  Executable.cpp
  ForkGuard.cpp
  FunctionInfo.cpp
  HostJIT.cpp
  LoadedLibrary.cpp
  ObjectCompiler.cpp
  SmallKernels.cpp
  Stop.cpp
  Target.cpp
  Tensors.cpp
  Translation.cpp

  USES NamedCompiler NamedEmulator NamedRuntimeMPI
  MLIR_LIBS MLIRToLLVMIRTranslationRegistration
  LINK_COMPONENTS Core Object OrcJIT Passes TransformUtils native
)
# The cache on disk tells builds apart by it.
target_link_options(NamedExecution INTERFACE LINKER:--build-id)
