add_named_library(NamedCompiler
  OutputFile.cpp
  Pipelines.cpp
  Registration.cpp
  Source.cpp

  LINK_LIBS
  NamedCodegenCPU
  NamedToLinalg
)
target_include_directories(NamedCompiler PUBLIC ${PROJECT_SOURCE_DIR}/lib)

find_library(NAMED_LIBOMP NAMES libomp.so.5 omp HINTS ${LLVM_LIBRARY_DIR}
  REQUIRED DOC "LLVM's OpenMP runtime, which compiled code runs its threads on")
add_named_library(NamedJIT
  Array.cpp
  Executable.cpp
  FunctionInfo.cpp
  NativeCode.cpp

  LINK_LIBS
  NamedCompiler
  NamedRuntime
  ${CMAKE_DL_LIBS}
)
set_source_files_properties(NativeCode.cpp PROPERTIES
  COMPILE_DEFINITIONS NAMED_LIBOMP="${NAMED_LIBOMP}")
