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

add_named_library(NamedJIT
  Array.cpp
  Executable.cpp
  FunctionInfo.cpp
  NativeCode.cpp
  Translation.cpp

  LINK_LIBS
  NamedCompiler
  NamedRuntime
  ${CMAKE_DL_LIBS}
)
