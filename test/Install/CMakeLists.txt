# The example is a project of its own. Compiling it here too lets utils/lint
# check it.
set(example ${PROJECT_SOURCE_DIR}/examples/compiler)
set(LLVM_TARGET_DEFINITIONS ${example}/Toy.td)
mlir_tablegen(ToyDialect.h.inc -gen-dialect-decls)
mlir_tablegen(ToyDialect.cpp.inc -gen-dialect-defs)
mlir_tablegen(ToyOps.h.inc -gen-op-decls)
mlir_tablegen(ToyOps.cpp.inc -gen-op-defs)
add_public_tablegen_target(NamedExampleIncGen)

add_library(NamedExample OBJECT ${example}/toy-opt.cpp)
add_dependencies(NamedExample NamedExampleIncGen)
target_include_directories(NamedExample SYSTEM PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(NamedExample PRIVATE NamedCheck)
