# Links neither MLIR nor LLVM, so that compiled code can run without them.
add_named_library(NamedRuntime NO_MLIR
  Arguments.cpp
  BFloat16.cpp
  CUDA/CudaDriver.cpp
  CUDA/Device.cpp
  CUDA/DeviceCall.cpp
  CUDA/DevicePool.cpp
  CUDA/DeviceProgram.cpp
  Call.cpp
  ControlGroup.cpp
  DLPack.cpp
  Interrupt.cpp
  Launcher.cpp
  MPI/Collectives.cpp
  MPI/Combine.cpp
  MPI/Hydra.cpp
  MPI/Job.cpp
  MPI/MPI.cpp
  Memory.cpp
  Strides.cpp
  Threads.cpp
)
target_link_libraries(NamedRuntime PUBLIC ${CMAKE_DL_LIBS})

# What named-compile links into each library: the runtime, the C interface and
# their share of the C++ library, as one object. With no section groups left in
# it, its symbols can be made local.
add_library(NamedLibraryRuntime STATIC
  Instructions.cpp
  Library.cpp
)
target_link_libraries(NamedLibraryRuntime PUBLIC NamedRuntime)
target_compile_options(NamedLibraryRuntime PRIVATE -fno-exceptions)
separate_arguments(linker_flags NATIVE_COMMAND "${CMAKE_EXE_LINKER_FLAGS}")
add_custom_command(OUTPUT LibraryRuntime.o
  COMMAND ${CMAKE_CXX_COMPILER} ${linker_flags} -r -nostdlib -o LibraryRuntime.o
    -Wl,--force-group-allocation,--strip-debug,--whole-archive
    $<TARGET_FILE:NamedLibraryRuntime> $<TARGET_FILE:NamedRuntime>
    -Wl,--no-whole-archive -l:libstdc++.a -lgcc_eh
  DEPENDS NamedLibraryRuntime NamedRuntime
  VERBATIM
)
add_custom_target(NamedRuntimeObject DEPENDS LibraryRuntime.o)
