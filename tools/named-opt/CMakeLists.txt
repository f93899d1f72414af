add_named_tool(named-opt
  named-opt.cpp

  USES ${available_passes}
  MLIR_LIBS MLIROptLib ${NAMED_ALL_UPSTREAM_LIBS}
)
if(NOT MLIR_LINK_MLIR_DYLIB)
  export_executable_symbols_for_plugins(named-opt)
endif()
