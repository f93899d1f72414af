add_named_library(NamedCodegenNVPTX
  Toolkit.cpp

  LINK_LIBS
  NamedCodegenCommon
)
target_include_directories(NamedCodegenNVPTX PRIVATE ${PROJECT_SOURCE_DIR}/lib)
set_source_files_properties(Toolkit.cpp PROPERTIES
  COMPILE_DEFINITIONS NAMED_CUDA_TOOLKIT="${NAMED_CUDA_TOOLKIT}")
