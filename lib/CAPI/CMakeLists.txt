add_subdirectory(Check)
set(halves NamedCAPICheck)
if(NAMED_ENABLE_COMPILER)
  add_subdirectory(Run)
  list(APPEND halves NamedCAPIRun)
endif()

add_named_library(NamedCAPI
  Registration.cpp

  HEADERS named-c/Registration.h
  USES ${halves}
  MLIR_LIBS ${NAMED_ALL_UPSTREAM_LIBS}
)

# For a host that is not built with this project. It holds MLIR's C API for IR
# and passes too, and exports nothing of C++.
add_library(NamedC SHARED Exports.map)
set_output_directory(NamedC LIBRARY_DIR ${LLVM_LIBRARY_OUTPUT_INTDIR})
set_target_properties(NamedC PROPERTIES
  LINKER_LANGUAGE CXX
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
set(archives NamedCAPI ${halves} MLIRCAPIIR)
list(TRANSFORM archives REPLACE ".+" "$<TARGET_FILE:\\0>")
set_target_properties(NamedC PROPERTIES NAMED_ARCHIVES "${archives}")
target_link_libraries(NamedC PRIVATE
  -Wl,--whole-archive ${archives} -Wl,--no-whole-archive NamedCAPI)
target_link_options(NamedC PRIVATE LINKER:-z,defs LINKER:-z,nodelete
  LINKER:--gc-sections LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
named_use_headers(NamedC)
named_export(NamedC)
