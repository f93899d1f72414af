configure_file(Config.h.in Config.h)

add_custom_target(NamedHeaders)
add_subdirectory(Dialect/Named/IR)
add_subdirectory(Dialect/Named/Transforms)
if(NAMED_ENABLE_COMPILER)
  add_subdirectory(Codegen)
  add_subdirectory(Conversion/NamedToLinalg)
endif()
