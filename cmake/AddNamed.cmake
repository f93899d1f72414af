# Everything links the shared libMLIR and libLLVM. A second, static copy of
# either inside the plugin would crash the tool that loads it.

# add_named_library(NAME SOURCES... [DEPENDS TARGETS...] [LINK_LIBS LIBS...])
#
# A static library on top of MLIR. DEPENDS lists its TableGen targets.
function(add_named_library name)
  cmake_parse_arguments(ARG "" "" "DEPENDS;LINK_LIBS" ${ARGN})
  add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
  target_compile_options(${name} PRIVATE -fno-exceptions)
  target_link_libraries(${name} PUBLIC ${ARG_LINK_LIBS} MLIR LLVM)
  if(ARG_DEPENDS)
    add_dependencies(${name} ${ARG_DEPENDS})
  endif()
endfunction()

# add_named_passes(GROUP)
#
# Generates Passes.h.inc from this directory's Passes.td, as the target
# Named<GROUP>PassIncGen.
function(add_named_passes group)
  set(LLVM_TARGET_DEFINITIONS Passes.td)
  mlir_tablegen(Passes.h.inc -gen-pass-decls -name ${group})
  add_public_tablegen_target(Named${group}PassIncGen)
endfunction()
