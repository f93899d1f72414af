# A compiler whose own ops take part in name checking.
#
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX -DCMAKE_CXX_COMPILER=clang++-22
#   cmake --build build
#   build/toy-opt --named-infer model.mlir

cmake_minimum_required(VERSION 3.20)
project(Toy LANGUAGES C CXX)

find_package(Named 0.1 REQUIRED CONFIG)

list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(TableGen)
include(AddLLVM)
include(AddMLIR)

# TableGen reads its search path from the directory's include directories.
include_directories(SYSTEM ${MLIR_INCLUDE_DIRS} ${NAMED_INCLUDE_DIRS})
set(LLVM_TARGET_DEFINITIONS Toy.td)
mlir_tablegen(ToyDialect.h.inc -gen-dialect-decls)
mlir_tablegen(ToyDialect.cpp.inc -gen-dialect-defs)
mlir_tablegen(ToyOps.h.inc -gen-op-decls)
mlir_tablegen(ToyOps.cpp.inc -gen-op-defs)
add_public_tablegen_target(ToyIncGen)

add_executable(toy-opt toy-opt.cpp)
add_dependencies(toy-opt ToyIncGen)
target_include_directories(toy-opt PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# The dialect, the analysis, and the passes verify, infer and erase.
target_link_libraries(toy-opt PRIVATE Named::Check)
