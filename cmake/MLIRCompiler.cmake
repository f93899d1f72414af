# MLIR derives the IDs of traits from the compiler's spelling of type names, and
# GCC's differs from clang's. In a mixed build, hasTrait<> is silently false.

# named_find_mlir_compiler(VARIABLE MLIR_DIR)
#
# Sets VARIABLE to GNU or Clang, whichever spelled the type names in that MLIR,
# or to nothing if its library does not tell.
function(named_find_mlir_compiler variable mlir_dir)
  set(${variable} "" PARENT_SCOPE)
  file(GLOB libraries ${mlir_dir}/../../libMLIRIR.* ${mlir_dir}/../../libMLIR.so)
  if(NOT libraries)
    return()
  endif()
  list(GET libraries -1 path)
  file(STRINGS ${path} spelling LIMIT_COUNT 1 REGEX "\\[(with )?DesiredTypeName = ")
  if(spelling MATCHES "with DesiredTypeName")
    set(${variable} GNU PARENT_SCOPE)
  elseif(spelling)
    set(${variable} Clang PARENT_SCOPE)
  endif()
endfunction()
