# What `cmake --install` writes: a tree that may be moved, with the package for
# find_package(Named). The wheel has its own rules, in python/Wheel.cmake.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(binaries named-compile named-lsp-server named-opt named-run NamedC NamedPlugin)
set_target_properties(${binaries} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

# The static libraries are the C API and all of ours that it needs.
set(libraries)
set(pending NamedCAPI)
while(pending)
  list(POP_FRONT pending library)
  if(library MATCHES "^Named" AND NOT library IN_LIST libraries)
    list(APPEND libraries ${library})
    get_target_property(needed ${library} INTERFACE_LINK_LIBRARIES)
    list(APPEND pending ${needed})
  endif()
endwhile()

foreach(library ${libraries})
  target_compile_features(${library} INTERFACE $<INSTALL_INTERFACE:cxx_std_17>)
  if(NOT LLVM_ENABLE_RTTI)
    target_compile_options(${library} INTERFACE
      $<INSTALL_INTERFACE:$<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>>)
  endif()
endforeach()

foreach(target ${binaries} ${libraries})
  string(REGEX REPLACE "^Named" "" name ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
endforeach()

install(TARGETS ${binaries} ${libraries} EXPORT NamedTargets
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE
  FILES_MATCHING REGEX "\\.(h|inc|td)$" PATTERN CMakeFiles EXCLUDE)
install(FILES LICENSE TYPE DOC)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Named)
install(EXPORT NamedTargets NAMESPACE Named:: DESTINATION ${package})
configure_package_config_file(cmake/NamedConfig.cmake.in package/NamedConfig.cmake
  INSTALL_DESTINATION ${package} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(package/NamedConfigVersion.cmake
  COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package})
