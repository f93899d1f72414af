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
  NativeCode.cpp
  Target.cpp
  Translation.cpp

  LINK_LIBS
  NamedCompiler
  NamedRuntime
  ${CMAKE_DL_LIBS}
)
