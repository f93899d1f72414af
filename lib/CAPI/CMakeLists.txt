add_named_library(NamedCAPI
  Dialect.cpp
  Execution.cpp
  Import.cpp
  Job.cpp
  Registration.cpp
  Schema.cpp
  SchemaRule.cpp
  Tensor.cpp
  Transforms.cpp

  LINK_LIBS
  NamedHosting
  NamedSchema
  # By file, or CMake would add static copies of what libMLIR holds.
  $<TARGET_FILE:MLIRCAPIIR>
)
set_source_files_properties(Registration.cpp PROPERTIES
  COMPILE_DEFINITIONS NAMED_VERSION="${PROJECT_VERSION}")

# For a host that is not built with this project. It holds MLIR's C API for IR
# and passes too, and exports nothing of C++.
add_library(NamedC SHARED Exports.map)
set_target_properties(NamedC PROPERTIES
  LINKER_LANGUAGE CXX
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
target_link_libraries(NamedC PRIVATE -Wl,--whole-archive
  $<TARGET_FILE:NamedCAPI> $<TARGET_FILE:MLIRCAPIIR> -Wl,--no-whole-archive
  NamedHosting NamedSchema)
add_dependencies(NamedC NamedCAPI)
target_link_options(NamedC PRIVATE LINKER:-z,defs LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
