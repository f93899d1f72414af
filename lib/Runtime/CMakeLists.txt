# Links neither MLIR nor LLVM, so that compiled code can run without them.
add_library(NamedRuntime STATIC
  BFloat16.cpp
  Call.cpp
  Memory.cpp
)
target_compile_options(NamedRuntime PRIVATE -fno-exceptions)
target_include_directories(NamedRuntime PUBLIC ${PROJECT_SOURCE_DIR}/lib)
