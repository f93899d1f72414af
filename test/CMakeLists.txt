find_program(NAMED_LIT NAMES lit llvm-lit HINTS ${LLVM_TOOLS_BINARY_DIR})
if(NOT NAMED_LIT AND NAMED_IS_MLIR_IN_TREE)
  get_llvm_lit_path(folder name ALLOW_EXTERNAL)
  set(NAMED_LIT ${folder}/${name})
endif()
if(NAMED_ENABLE_COMPILER)
  find_package(Python REQUIRED COMPONENTS Interpreter)
endif()
llvm_canonicalize_cmake_booleans(LLVM_ENABLE_ASSERTIONS NAMED_ENABLE_COMPILER)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_custom_target(check-named
  COMMAND ${NAMED_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS named-lsp-server named-opt NamedC NamedPlugin
  USES_TERMINAL
)
if(NAMED_IS_MLIR_IN_TREE)
  add_dependencies(check-named count FileCheck mlir-opt not split-file)
endif()
if(NOT NAMED_ENABLE_COMPILER)
  return()
endif()

# The C API with probes into its runtime, for Support/capi.py.
add_library(NamedTestCAPI MODULE Support/Probes.cpp)
set_output_directory(NamedTestCAPI LIBRARY_DIR ${LLVM_LIBRARY_OUTPUT_INTDIR})
target_link_libraries(NamedTestCAPI PRIVATE NamedCAPIRun)
target_link_options(NamedTestCAPI PRIVATE LINKER:-z,defs
  LINKER:-u,namedExecutableCall LINKER:-u,namedTensorClone
  LINKER:--version-script=${PROJECT_SOURCE_DIR}/lib/CAPI/Exports.map)

add_library(NamedMockDriver MODULE Integration/Runtime/Inputs/MockDriver.cpp)
target_link_libraries(NamedMockDriver PRIVATE NamedExecution)
target_link_options(NamedMockDriver PRIVATE
  LINKER:-z,defs LINKER:--exclude-libs,ALL)
set_target_properties(NamedMockDriver PROPERTIES
  OUTPUT_NAME cuda
  SUFFIX .so.1
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/mock)

add_subdirectory(Fuzz)
add_subdirectory(Install)

add_dependencies(check-named
  named-compile named-run NamedDocs NamedMockDriver NamedTestCAPI)
if(NAMED_ENABLE_PYTHON)
  add_dependencies(check-named NamedPython)
endif()
