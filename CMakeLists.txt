cmake_minimum_required(VERSION 3.20)
include(cmake/MLIRCompiler.cmake)
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  set(NAMED_IS_TOP_LEVEL ON)
  include(cmake/Defaults.cmake)
else()
  set(NAMED_IS_TOP_LEVEL OFF)
endif()
project(Named VERSION 0.1.0 LANGUAGES C CXX)

include(CMakeDependentOption)
option(NAMED_ENABLE_COMPILER "Build the compiler as well as the checker" ON)
cmake_dependent_option(NAMED_ENABLE_PYTHON "Build the Python package named_mlir"
  ${NAMED_IS_TOP_LEVEL} NAMED_ENABLE_COMPILER OFF)
option(NAMED_INCLUDE_TESTS "Add the check-named target" ${NAMED_IS_TOP_LEVEL})
option(NAMED_ENABLE_ASSERTIONS "Keep our assertions even if MLIR has none"
  ${NAMED_IS_TOP_LEVEL})
set(NAMED_CUDA_TOOLKIT "" CACHE PATH
  "A CUDA toolkit for the tests, and for libdevice if CUDA_HOME has none")

if(NOT CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 17)
endif()
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# The plugin and the C API's library are made of our archives.
set(BUILD_SHARED_LIBS OFF)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(SetUpMLIR)
include(AddNamed)

# TableGen reads its search path from the directory's include directories.
include_directories(SYSTEM ${NAMED_MLIR_INCLUDE_DIRS} ${PROJECT_BINARY_DIR}/include)
include_directories(${PROJECT_SOURCE_DIR}/include)
if(NAMED_ENABLE_ASSERTIONS)
  add_compile_options(-UNDEBUG)
endif()

if(NOT NAMED_IS_TOP_LEVEL)
  set(NAMED_INCLUDE_DIRS ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include
    PARENT_SCOPE)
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
  add_subdirectory(test)
endif()
