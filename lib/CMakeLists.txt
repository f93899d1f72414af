# The checker.
add_subdirectory(Support)
add_subdirectory(Rules)
add_subdirectory(Schema)
add_subdirectory(Dialect/Named/IR)
add_subdirectory(Analysis)
add_subdirectory(Models)
add_subdirectory(Dialect/Named/Transforms)
add_named_library(NamedAnalysis USES NamedNameAnalysis NamedModels)

if(NAMED_ENABLE_COMPILER)
  # From named ops to named ops, and to linalg.
  add_subdirectory(Builder)
  add_subdirectory(Transforms)
  add_subdirectory(Conversion/NamedToLinalg)
  # From linalg to machine code.
  add_subdirectory(Codegen)
  add_subdirectory(Pipelines)
  # Running it.
  add_subdirectory(Runtime)
  add_subdirectory(Emulator)
  add_subdirectory(Execution)
  add_subdirectory(AOT)
endif()

add_subdirectory(CAPI)
named_check_includes()
