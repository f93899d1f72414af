add_named_library(NamedCompiler
  Bounds.cpp
  BufferBounds.cpp
  Checks.cpp
  IteratorTypes.cpp
  NameReach.cpp
  OpChecker.cpp
  OutputFile.cpp
  Pipelines.cpp
  Registration.cpp
  Source.cpp
  Stack.cpp
  Stop.cpp
  TensorBounds.cpp
  Tosa.cpp
  Trial.cpp
  UpstreamPasses.cpp
  VectorBounds.cpp
  Version.cpp

  LINK_LIBS
  NamedCodegenCPU
  NamedCodegenNVPTX
  NamedToLinalg
)
target_include_directories(NamedCompiler PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib>)
set_source_files_properties(Version.cpp PROPERTIES
  COMPILE_DEFINITIONS NAMED_VERSION="${PROJECT_VERSION}")

add_named_library(NamedJIT
  Array.cpp
  Busy.cpp
  Emulator/Emulator.cpp
  Emulator/Fiber.cpp
  Emulator/GlobalMemory.cpp
  Emulator/Grid.cpp
  Emulator/InlinePTX.cpp
  Emulator/KernelModule.cpp
  Emulator/MathOperations.cpp
  Emulator/Operations.cpp
  Emulator/Races.cpp
  Emulator/Retarget.cpp
  Executable.cpp
  FunctionInfo.cpp
  HostJIT.cpp
  Lowering.cpp
  Notice.cpp
  Target.cpp
  Translation.cpp

  LINK_LIBS
  NamedCompiler
  NamedRuntime
  ${CMAKE_DL_LIBS}
)

# For a process that compiles and calls many functions.
add_named_library(NamedHosting
  Hosting/Cache.cpp
  Hosting/Callable.cpp
  Hosting/CopyKernel.cpp
  Hosting/DiskCache.cpp
  Hosting/LoadedLibrary.cpp
  Hosting/Tensors.cpp
  Hosting/Workbench.cpp

  LINK_LIBS
  NamedJIT
)
# The cache on disk tells builds apart by it.
target_link_options(NamedHosting INTERFACE LINKER:--build-id)

add_named_library(NamedAheadOfTime
  AheadOfTime.cpp
  Embedded.cpp
  Interface.cpp
  Linker.cpp
  Processor.cpp

  DEPENDS
  NamedRuntimeObject

  LINK_LIBS
  NamedJIT
)
set(header ${PROJECT_SOURCE_DIR}/include/named/Runtime/Library.h)
set(object ${PROJECT_BINARY_DIR}/lib/Runtime/LibraryRuntime.o)
set_source_files_properties(Embedded.cpp PROPERTIES
  COMPILE_DEFINITIONS
    "NAMED_LIBRARY_HEADER=\"${header}\";NAMED_RUNTIME_OBJECT=\"${object}\""
  OBJECT_DEPENDS "${header};${object}")
set_source_files_properties(Linker.cpp PROPERTIES
  COMPILE_DEFINITIONS NAMED_C_COMPILER="${CMAKE_C_COMPILER}")
