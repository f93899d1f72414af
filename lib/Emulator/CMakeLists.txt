add_named_library(NamedEmulator
  Emulator.cpp
  Fiber.cpp
  GlobalMemory.cpp
  Grid.cpp
  InlinePTX.cpp
  KernelModule.cpp
  MathOperations.cpp
  Operations.cpp
  Races.cpp
  Retarget.cpp

  USES NamedRuntimeCUDA
  LINK_COMPONENTS Analysis BitReader Core OrcJIT TargetParser TransformUtils
)
