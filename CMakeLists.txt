cmake_minimum_required(VERSION 3.20)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  include(cmake/Defaults.cmake)
endif()
project(Named VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

option(NAMED_ENABLE_ASSERTIONS "Keep assertions in every build type" ON)
option(NAMED_ENABLE_PYTHON "Build the Python package named_mlir" ON)
option(NAMED_INCLUDE_TESTS "Add the check-named target" ON)
set(NAMED_CUDA_TOOLKIT "" CACHE PATH
  "A CUDA toolkit for the tests, and for libdevice if CUDA_HOME has none")

find_package(MLIR CONFIG HINTS $ENV{MLIR_DIR} /usr/lib/llvm-22/lib/cmake/mlir)
if(NOT MLIR_FOUND)
  message(FATAL_ERROR "named needs MLIR 22, and found none. " ${NAMED_INSTALL_HINT})
endif()
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR
    "named needs MLIR 22, but ${MLIR_DIR} holds ${LLVM_PACKAGE_VERSION}. "
    ${NAMED_INSTALL_HINT})
endif()
if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR
    "named must be built with clang: MLIR derives trait IDs from the "
    "compiler's spelling of type names, and libMLIR has clang's")
endif()

list(APPEND CMAKE_MODULE_PATH
  ${PROJECT_SOURCE_DIR}/cmake ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)
include(AddNamed)

# TableGen reads its search path from the directory's include directories.
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/include)
include_directories(${PROJECT_SOURCE_DIR}/include)

add_compile_options(-Wall -Wextra -Wno-unused-parameter)
if(NAMED_ENABLE_ASSERTIONS)
  add_compile_options(-UNDEBUG)
endif()
if(NOT LLVM_ENABLE_RTTI)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()

add_subdirectory(include/named)
add_subdirectory(lib)
add_subdirectory(tools)
add_subdirectory(docs)
if(NOT SKBUILD)
  include(InstallNamed)
endif()
if(NAMED_ENABLE_PYTHON)
  add_subdirectory(python)
endif()
if(NAMED_INCLUDE_TESTS)
  add_subdirectory(benchmarks)
  add_subdirectory(test)
endif()
