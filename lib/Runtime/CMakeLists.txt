# Links neither MLIR nor LLVM, so that compiled code can run without them.
add_library(NamedRuntime STATIC
  Arguments.cpp
  BFloat16.cpp
  Call.cpp
  CudaDriver.cpp
  Device.cpp
  DeviceCall.cpp
  DevicePool.cpp
  DeviceProgram.cpp
  Memory.cpp
  Threads.cpp
)
target_compile_options(NamedRuntime PRIVATE -fno-exceptions)
target_include_directories(NamedRuntime PUBLIC ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(NamedRuntime PUBLIC ${CMAKE_DL_LIBS})
