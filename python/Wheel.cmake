# What goes into a wheel beside the Python sources.

set(NAMED_BUNDLED_LICENSES "" CACHE PATH
  "The licences of the libraries that will be added to the wheel")

# The tools lie beside the module, so that all find libdevice in the same way.
set(targets NamedPython named-compile named-lsp-server named-opt named-run)
set_target_properties(${targets} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
add_custom_target(NamedWheel DEPENDS ${targets})
install(TARGETS ${targets} DESTINATION named_mlir)
install(FILES _named_mlir_tools.py DESTINATION .)

set(licenses ${SKBUILD_METADATA_DIR}/licenses/bundled)
file(GLOB license ${NB_DIR}/../nanobind-*.dist-info/licenses/LICENSE)
install(FILES ${license} DESTINATION ${licenses} RENAME nanobind)
# nanobind holds this library, whose licence heads its source.
file(READ ${NB_DIR}/ext/robin_map/include/tsl/robin_map.h text)
string(REGEX REPLACE "#ifndef.*" "" text "${text}")
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/robin-map "${text}")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/robin-map DESTINATION ${licenses})
if(NAMED_BUNDLED_LICENSES)
  install(DIRECTORY ${NAMED_BUNDLED_LICENSES}/ DESTINATION ${licenses})
endif()
