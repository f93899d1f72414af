find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_program(NAMED_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_custom_target(check-named
  COMMAND ${NAMED_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS named-compile named-opt named-run NamedDocs NamedDriver NamedPlugin
  USES_TERMINAL
)
