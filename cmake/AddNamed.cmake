# How this project's libraries, tools and generated headers are declared.

# add_named_library(NAME SOURCES... [NO_MLIR] [HEADERS FILES...] [USES LIBS...]
#   [MLIR_LIBS LIBS...] [LINK_COMPONENTS COMPONENTS...])
#
# The library of this folder, also known as Named::NAME without the prefix. It
# may include its own headers, and the public ones of the libraries that it USES,
# directly or not. Its public headers are those in the same folder of
# include/named, and HEADERS, which are relative to include.
function(add_named_library name)
  cmake_parse_arguments(ARG NO_MLIR "" "HEADERS;USES;MLIR_LIBS;LINK_COMPONENTS" ${ARGN})
  if(NOT ARG_UNPARSED_ARGUMENTS)
    add_library(${name} INTERFACE)
    target_link_libraries(${name} INTERFACE ${ARG_USES})
  else()
    if(ARG_NO_MLIR)
      add_library(${name} STATIC ${ARG_UNPARSED_ARGUMENTS})
      target_compile_options(${name} PRIVATE -fno-exceptions -ffunction-sections)
      set_output_directory(${name} LIBRARY_DIR ${LLVM_LIBRARY_OUTPUT_INTDIR})
    else()
      add_mlir_library(${name} ${ARG_UNPARSED_ARGUMENTS}
        DISABLE_INSTALL EXCLUDE_FROM_LIBMLIR
        DEPENDS NamedHeaders mlir-headers LINK_COMPONENTS ${ARG_LINK_COMPONENTS})
      mlir_target_link_libraries(${name} PUBLIC ${ARG_MLIR_LIBS})
      if(NOT LLVM_ENABLE_RTTI)
        target_compile_options(${name} INTERFACE
          $<INSTALL_INTERFACE:$<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>>)
      endif()
    endif()
    target_link_libraries(${name} PUBLIC ${ARG_USES})
    target_compile_features(${name} PUBLIC cxx_std_17)
    target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    named_use_headers(${name})
    add_dependencies(${name} NamedCheckIncludes)
  endif()
  named_export(${name})

  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/lib ${CMAKE_CURRENT_SOURCE_DIR})
  list(TRANSFORM ARG_HEADERS PREPEND include/)
  if(ARG_UNPARSED_ARGUMENTS)
    list(APPEND ARG_HEADERS lib/${folder} include/named/${folder})
  endif()
  set_target_properties(${name} PROPERTIES
    NAMED_PATHS "${ARG_HEADERS}" NAMED_USES "${ARG_USES}")
  set_property(GLOBAL APPEND PROPERTY NAMED_LIBRARIES ${name})
endfunction()

# add_named_tool(NAME SOURCES... [USES LIBS...] [MLIR_LIBS LIBS...])
function(add_named_tool name)
  cmake_parse_arguments(ARG "" "" "USES;MLIR_LIBS" ${ARGN})
  set(LLVM_LINK_COMPONENTS Support)
  add_llvm_executable(${name} ${ARG_UNPARSED_ARGUMENTS})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/tools)
  target_link_libraries(${name} PRIVATE ${ARG_USES})
  mlir_target_link_libraries(${name} PRIVATE ${ARG_MLIR_LIBS})
  named_export(${name})
endfunction()

# Gives the users of `target` our headers and MLIR's.
function(named_use_headers target)
  foreach(dir ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include
      ${NAMED_MLIR_INCLUDE_DIRS})
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${dir}>)
  endforeach()
endfunction()

# Gives `target` one name under find_package and add_subdirectory.
function(named_export target)
  string(REGEX REPLACE "^Named" "" name ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    add_executable(Named::${name} ALIAS ${target})
  else()
    add_library(Named::${name} ALIAS ${target})
  endif()
  set_property(GLOBAL APPEND PROPERTY NAMED_EXPORTS ${target})
endfunction()

# Sets `variable` to the given libraries of ours, and all that they use.
function(named_get_closure variable)
  set(found)
  set(pending ${ARGN})
  while(pending)
    list(POP_FRONT pending library)
    if(NOT library IN_LIST found)
      list(APPEND found ${library})
      get_property(uses TARGET ${library} PROPERTY NAMED_USES)
      list(APPEND pending ${uses})
    endif()
  endwhile()
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# Links the archives of the given libraries into `target`, without MLIR's.
function(named_link_archives target)
  named_get_closure(libraries ${ARGN})
  target_link_libraries(${target} PRIVATE -Wl,--start-group)
  foreach(library ${libraries})
    get_target_property(type ${library} TYPE)
    if(type STREQUAL STATIC_LIBRARY)
      target_link_libraries(${target} PRIVATE $<TARGET_FILE:${library}>)
      add_dependencies(${target} ${library})
    endif()
  endforeach()
  target_link_libraries(${target} PRIVATE -Wl,--end-group)
endfunction()

# Adds the step that checks the includes of all libraries; see CheckIncludes.cmake.
function(named_check_includes)
  get_property(libraries GLOBAL PROPERTY NAMED_LIBRARIES)
  set(layers)
  foreach(library ${libraries})
    named_get_closure(allowed ${library})
    string(APPEND layers "set(allowed_${library} ${allowed})\n")
    get_property(paths TARGET ${library} PROPERTY NAMED_PATHS)
    foreach(path ${paths})
      string(APPEND layers "set(owner_${path} ${library})\n")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT Layers.cmake CONTENT "${layers}")

  set(script ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/*.cpp
    ${PROJECT_SOURCE_DIR}/lib/*.h ${PROJECT_SOURCE_DIR}/include/*.h)
  add_custom_command(OUTPUT includes.stamp
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR}
      -DLAYERS=${CMAKE_CURRENT_BINARY_DIR}/Layers.cmake -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch includes.stamp
    DEPENDS ${files} ${script} ${CMAKE_CURRENT_BINARY_DIR}/Layers.cmake
    COMMENT "Checking the includes between libraries"
    VERBATIM)
  add_custom_target(NamedCheckIncludes DEPENDS includes.stamp)
endfunction()

# add_named_passes(GROUP)
#
# Generates Passes.h.inc from this directory's Passes.td.
function(add_named_passes group)
  set(LLVM_TARGET_DEFINITIONS Passes.td)
  mlir_tablegen(Passes.h.inc -gen-pass-decls -name ${group})
  add_public_tablegen_target(Named${group}PassIncGen)
  add_dependencies(NamedHeaders Named${group}PassIncGen)
endfunction()

# named_link_upstream_c_api(TARGET KIND LIBS...)
#
# libMLIR lacks the C API, whose targets would bring static copies of the rest.
function(named_link_upstream_c_api target kind)
  foreach(library ${ARGN})
    if(MLIR_LINK_MLIR_DYLIB)
      set(library $<TARGET_FILE:${library}>)
    endif()
    target_link_libraries(${target} ${kind} ${library})
  endforeach()
endfunction()
