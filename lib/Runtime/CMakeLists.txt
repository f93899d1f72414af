# The runtime links neither MLIR nor LLVM, so that compiled code runs without them.
add_named_library(NamedRuntime NO_MLIR
  Arguments.cpp
  BFloat16.cpp
  Call.cpp
  ControlGroup.cpp
  DLPack.cpp
  Environment.cpp
  Instructions.cpp
  Interrupt.cpp
  LibraryCall.cpp
  Memory.cpp
  Overlap.cpp
  Strides.cpp
  Threads.cpp
)
target_link_libraries(NamedRuntime PUBLIC ${CMAKE_DL_LIBS})

add_subdirectory(CUDA)
add_subdirectory(MPI)
add_subdirectory(Embedded)
