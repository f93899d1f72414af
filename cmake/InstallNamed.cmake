# What `cmake --install` writes: a tree that may be moved, with the package for
# find_package(Named). The wheel has its own rules, in python/Wheel.cmake.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

get_property(targets GLOBAL PROPERTY NAMED_EXPORTS)
if(NOT NAMED_IS_MLIR_IN_TREE)
  # INSTALL_RPATH_USE_LINK_PATH would skip an MLIR that lies inside the checkout.
  set_property(TARGET ${targets} APPEND PROPERTY
    INSTALL_RPATH ${NAMED_MLIR_LIBRARY_DIR} ${LLVM_LIBRARY_DIR})
endif()
install(TARGETS ${targets} EXPORT NamedTargets
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE
  FILES_MATCHING REGEX "\\.(def|h|inc|td)$" PATTERN CMakeFiles EXCLUDE)
install(FILES LICENSE TYPE DOC)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Named)
install(EXPORT NamedTargets NAMESPACE Named:: DESTINATION ${package})
configure_package_config_file(cmake/NamedConfig.cmake.in package/NamedConfig.cmake
  INSTALL_DESTINATION ${package} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(package/NamedConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package})
