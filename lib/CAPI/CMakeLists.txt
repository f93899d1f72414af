add_named_library(NamedCAPI
  Registration.cpp

  LINK_LIBS
  NamedJIT
  # By file, or CMake would add static copies of what libMLIR holds.
  $<TARGET_FILE:MLIRCAPIIR>
)
set_source_files_properties(Registration.cpp PROPERTIES
  COMPILE_DEFINITIONS NAMED_VERSION="${PROJECT_VERSION}")
