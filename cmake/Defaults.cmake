# Chooses the compiler, linker and flags that the user has not, before
# `project` fixes them.

set(NAMED_INSTALL_HINT
  "On Debian or Ubuntu, install clang-22, lld-22, libmlir-22-dev, "
  "mlir-22-tools and llvm-22-dev, from https://apt.llvm.org if your "
  "release lacks them. Or set the variables CXX to a clang++, and MLIR_DIR to "
  "the lib/cmake/mlir of an MLIR 22.")

if(NOT CMAKE_CXX_COMPILER AND NOT CMAKE_TOOLCHAIN_FILE)
  # CXX often names gcc, whose code does not work with libMLIR.
  execute_process(COMMAND $ENV{CXX} --version OUTPUT_VARIABLE version ERROR_QUIET)
  if(version MATCHES clang)
    set(names $ENV{CXX})
  else()
    set(names clang++-22 clang++)
  endif()
  find_program(NAMED_CLANG NAMES ${names})
  if(NOT NAMED_CLANG)
    message(FATAL_ERROR "named needs clang, and found none. " ${NAMED_INSTALL_HINT})
  endif()
  set(CMAKE_CXX_COMPILER ${NAMED_CLANG})
  if(NOT CMAKE_C_COMPILER)
    string(REPLACE clang++ clang CMAKE_C_COMPILER ${NAMED_CLANG})
  endif()
endif()

set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags of Release builds")

find_program(NAMED_LLD NAMES ld.lld-22 ld.lld)
if(NAMED_LLD)
  string(REGEX MATCH "lld(-22)?$" linker ${NAMED_LLD})
  foreach(kind EXE MODULE SHARED)
    set(CMAKE_${kind}_LINKER_FLAGS_INIT -fuse-ld=${linker})
  endforeach()
endif()

find_program(NAMED_CCACHE ccache)
if(NAMED_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  # With paths relative to the checkout, all checkouts share ccache's entries.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${CMAKE_CURRENT_SOURCE_DIR}
    CCACHE_NOHASHDIR=1 ${NAMED_CCACHE})
endif()
