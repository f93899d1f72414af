add_named_library(NamedRuntimeCUDA NO_MLIR
  CudaDriver.cpp
  Device.cpp
  DeviceCall.cpp
  DevicePool.cpp
  DeviceProgram.cpp

  USES NamedRuntime
)
