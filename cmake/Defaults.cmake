# Chooses the compiler, linker and flags that the user has not, before
# `project` fixes them.

set(NAMED_INSTALL_HINT
  "On Debian or Ubuntu, install clang-22, lld-22, libmlir-22-dev, "
  "mlir-22-tools and llvm-22-dev, from https://apt.llvm.org if your "
  "release lacks them. Or set MLIR_DIR to the lib/cmake/mlir of another MLIR.")
set(NAMED_MLIR_HINTS $ENV{MLIR_DIR} /usr/lib/llvm-22/lib/cmake/mlir)

# Take the kind of compiler that built MLIR, and CXX only if it is of that kind.
if(NOT CMAKE_CXX_COMPILER AND NOT CMAKE_TOOLCHAIN_FILE)
  list(TRANSFORM CMAKE_PREFIX_PATH APPEND /lib/cmake/mlir OUTPUT_VARIABLE prefixes)
  foreach(dir ${MLIR_DIR} ${prefixes} ${NAMED_MLIR_HINTS})
    if(NOT kind)
      named_find_mlir_compiler(kind ${dir})
    endif()
  endforeach()
  execute_process(COMMAND $ENV{CXX} --version OUTPUT_VARIABLE version ERROR_QUIET)
  if(kind STREQUAL Clang AND NOT version MATCHES clang)
    find_program(CMAKE_CXX_COMPILER NAMES clang++-22 clang++ REQUIRED)
    find_program(CMAKE_C_COMPILER NAMES clang-22 clang REQUIRED)
  elseif(kind STREQUAL GNU AND version MATCHES clang)
    find_program(CMAKE_CXX_COMPILER g++ REQUIRED)
    find_program(CMAKE_C_COMPILER gcc REQUIRED)
  endif()
endif()

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Flags of Release builds")

# lld links seven times as fast as GNU ld. Only clang finds it by its version.
find_program(NAMED_LLD NAMES ld.lld-22 ld.lld)
if(NAMED_LLD AND (kind STREQUAL Clang OR CMAKE_CXX_COMPILER MATCHES clang))
  string(REGEX MATCH "lld(-22)?$" linker ${NAMED_LLD})
  foreach(type EXE MODULE SHARED)
    set(CMAKE_${type}_LINKER_FLAGS_INIT -fuse-ld=${linker})
  endforeach()
endif()

find_program(NAMED_CCACHE ccache)
if(NAMED_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  # With paths relative to the checkout, all checkouts share ccache's entries.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${CMAKE_CURRENT_SOURCE_DIR}
    CCACHE_NOHASHDIR=1 ${NAMED_CCACHE})
endif()
