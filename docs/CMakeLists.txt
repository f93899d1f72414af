# The reference pages are generated from ODS. They are also checked in, so that
# they can be read without a build: `update-named-docs` refreshes them, and a
# test fails when they are stale.
set(include_dir ${PROJECT_SOURCE_DIR}/include/named)

set(LLVM_TARGET_DEFINITIONS ${include_dir}/Dialect/Named/IR/NamedOps.td)
mlir_tablegen(dialect.md -gen-dialect-doc -dialect=named)
set(LLVM_TARGET_DEFINITIONS AllPasses.td)
mlir_tablegen(passes.md -gen-pass-doc)
set(LLVM_TARGET_DEFINITIONS ${include_dir}/Codegen/Passes.td)
mlir_tablegen(codegen-passes.md -gen-pass-doc)
add_public_tablegen_target(NamedDocs)

add_custom_target(update-named-docs
  COMMAND ${CMAKE_COMMAND} -E copy dialect.md passes.md codegen-passes.md
          ${CMAKE_CURRENT_SOURCE_DIR}/reference
  DEPENDS NamedDocs
)
