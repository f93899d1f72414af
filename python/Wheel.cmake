# What goes into a wheel beside the Python sources.
#
# One shared library, libnamed.so, holds our code, that of the tools, and what they
# use of the static MLIR and LLVM. The module calls its C API, and each tool is a
# stub that calls its `main` there.

include(CheckCSourceRuns)

set(NAMED_BUNDLED_LICENSES "" CACHE PATH
  "The licences of the libraries that will be added to the wheel")
set(wheel ${CMAKE_CURRENT_BINARY_DIR}/wheel)

# Upstream's libraries register every back end of LLVM, but we generate code for
# two. With these definitions, the linker takes none of the others.
set(unused ${LLVM_TARGETS_TO_BUILD})
list(REMOVE_ITEM unused ${LLVM_NATIVE_ARCH} NVPTX)
set(text)
foreach(target ${unused})
  foreach(part AsmParser AsmPrinter Target TargetInfo TargetMC)
    string(APPEND text "void LLVMInitialize${target}${part}(void) {}\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT ${wheel}/UnusedTargets.c CONTENT "${text}")
add_library(NamedShared SHARED ${wheel}/UnusedTargets.c)
add_dependencies(NamedShared NamedHeaders)
target_include_directories(NamedShared PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_compile_options(NamedShared PRIVATE -UNDEBUG -fno-exceptions)
set_target_properties(NamedShared PROPERTIES OUTPUT_NAME named)

set(targets NamedPython NamedShared)
foreach(tool named-compile named-lsp-server named-opt named-run)
  string(MAKE_C_IDENTIFIER ${tool}_main main)
  set(folder ${PROJECT_SOURCE_DIR}/tools/${tool})
  file(GLOB sources ${folder}/*.cpp)
  target_sources(NamedShared PRIVATE ${sources})
  set_source_files_properties(${folder}/${tool}.cpp PROPERTIES
    COMPILE_DEFINITIONS main=${main})

  file(CONFIGURE OUTPUT ${wheel}/${tool}.cpp CONTENT
    "int ${main}(int, char **);\nint main(int n, char **v) { return ${main}(n, v); }\n")
  add_executable(${tool}-stub ${wheel}/${tool}.cpp)
  target_link_libraries(${tool}-stub PRIVATE NamedShared)
  set_target_properties(${tool}-stub PROPERTIES
    OUTPUT_NAME ${tool} RUNTIME_OUTPUT_DIRECTORY ${wheel})
  list(APPEND targets ${tool}-stub)
endforeach()

# By file, since MLIR's targets may bring the shared libLLVM.
file(GLOB archives
  ${NAMED_MLIR_LIBRARY_DIR}/libMLIR*.a ${LLVM_LIBRARY_DIR}/libLLVM*.a)
if(NOT archives MATCHES libMLIRIR OR NOT archives MATCHES libLLVMCore)
  message(FATAL_ERROR "A wheel needs the static libraries of MLIR and LLVM")
endif()
get_target_property(c_api NamedC NAMED_ARCHIVES)
list(APPEND c_api $<TARGET_FILE:MLIRCAPIFunc> $<TARGET_FILE:MLIRCAPIMath>
  $<TARGET_FILE:MLIRCAPISCF> $<TARGET_FILE:MLIRCAPITensor>)
target_link_libraries(NamedShared PRIVATE
  -Wl,--whole-archive ${c_api} -Wl,--no-whole-archive)
named_link_archives(NamedShared NamedAOT NamedCAPI)
target_link_libraries(NamedShared PRIVATE -Wl,--start-group ${archives} -Wl,--end-group)
if(LLVM_ENABLE_ZLIB)
  target_link_libraries(NamedShared PRIVATE -l:libz.so.1)
endif()
if(LLVM_ENABLE_ZSTD)
  target_link_libraries(NamedShared PRIVATE -l:libzstd.so.1)
endif()

file(CONFIGURE OUTPUT ${wheel}/Exports.map CONTENT
  "{ global: mlir[A-Z]*; named[A-Z]*; _Z*named_*_mainiPPc; local: *; };\n")
target_link_options(NamedShared PRIVATE LINKER:--version-script=${wheel}/Exports.map
  LINKER:--build-id,--gc-sections,--disable-new-dtags,-Bsymbolic,-z,defs)
# Packed relocations leave the loader less to read.
set(CMAKE_REQUIRED_LINK_OPTIONS -Wl,--fatal-warnings,-z,pack-relative-relocs)
check_c_source_runs("int main(void) { return 0; }" NAMED_HAVE_PACKED_RELOCATIONS)
if(NAMED_HAVE_PACKED_RELOCATIONS)
  target_link_options(NamedShared PRIVATE LINKER:-z,pack-relative-relocs)
endif()

target_link_libraries(NamedPython PRIVATE NamedShared)
set_target_properties(${targets} PROPERTIES INSTALL_RPATH $ORIGIN)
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
