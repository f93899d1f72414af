add_named_library(NamedCAPI
  Dialect.cpp
  Execution.cpp
  Registration.cpp
  Tensor.cpp

  LINK_LIBS
  NamedHosting
  # By file, or CMake would add static copies of what libMLIR holds.
  $<TARGET_FILE:MLIRCAPIIR>
)
set_source_files_properties(Registration.cpp PROPERTIES
  COMPILE_DEFINITIONS NAMED_VERSION="${PROJECT_VERSION}")
