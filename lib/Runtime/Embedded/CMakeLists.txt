# What named-compile links into each library: the C interface, the runtime and
# their share of the C++ library, as one object. With no section groups left in
# it, its symbols can be made local.
set(archives NamedLibraryRuntime NamedRuntime NamedRuntimeCUDA NamedRuntimeMPI)
add_named_library(NamedLibraryRuntime NO_MLIR Library.cpp USES NamedRuntimeCUDA)
separate_arguments(linker_flags NATIVE_COMMAND "${CMAKE_EXE_LINKER_FLAGS}")
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE files)
add_custom_command(OUTPUT LibraryRuntime.o
  COMMAND ${CMAKE_CXX_COMPILER} ${linker_flags} -r -nostdlib -o LibraryRuntime.o
    -Wl,--force-group-allocation,--strip-debug,--whole-archive ${files}
    -Wl,--no-whole-archive -l:libstdc++.a -lgcc_eh
  DEPENDS ${archives}
  VERBATIM
)
add_custom_target(NamedRuntimeObject DEPENDS LibraryRuntime.o)
