# Finds MLIR, unless a parent project has it, and checks that we can build on it.

set(NAMED_OLDEST_MLIR 21)
set(NAMED_NEWEST_TESTED_MLIR 22)
if(NAMED_ENABLE_COMPILER)
  set(NAMED_OLDEST_MLIR 22)
endif()

if(NOT TARGET MLIRIR)
  find_package(MLIR CONFIG HINTS ${NAMED_MLIR_HINTS})
  if(NOT MLIR_FOUND)
    message(FATAL_ERROR "named needs MLIR, and found none. " ${NAMED_INSTALL_HINT})
  endif()
  if(TARGET MLIR)
    option(MLIR_LINK_MLIR_DYLIB "Link the shared libMLIR, not its components" ON)
  endif()
endif()

if(LLVM_VERSION_MAJOR LESS NAMED_OLDEST_MLIR)
  message(FATAL_ERROR
    "MLIR ${LLVM_VERSION_MAJOR} is too old: named's compiler needs 22, and its "
    "checker alone (-DNAMED_ENABLE_COMPILER=OFF) needs 21. " ${NAMED_INSTALL_HINT})
elseif(LLVM_VERSION_MAJOR GREATER NAMED_NEWEST_TESTED_MLIR)
  message(WARNING "named has been tested up to MLIR ${NAMED_NEWEST_TESTED_MLIR}, "
    "and this is ${LLVM_VERSION_MAJOR}")
endif()

get_target_property(is_installed MLIRIR IMPORTED)
if(is_installed)
  set(NAMED_MLIR_INCLUDE_DIRS ${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
  get_filename_component(NAMED_MLIR_LIBRARY_DIR ${MLIR_CMAKE_DIR}/../.. ABSOLUTE)
  named_find_mlir_compiler(kind ${MLIR_CMAKE_DIR})
  if(kind AND NOT CMAKE_CXX_COMPILER_ID MATCHES ${kind})
    string(REPLACE GNU GCC kind ${kind})
    message(FATAL_ERROR
      "The MLIR in ${MLIR_CMAKE_DIR} was built by ${kind}, so named must be too: "
      "MLIR derives the IDs of traits from the compiler's spelling of type names")
  endif()
  list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
  set(LLVM_RUNTIME_OUTPUT_INTDIR ${PROJECT_BINARY_DIR}/bin)
  set(LLVM_LIBRARY_OUTPUT_INTDIR ${PROJECT_BINARY_DIR}/lib)
  include(TableGen)
  include(AddLLVM)
  include(AddMLIR)
else()
  # MLIR is part of this build, as under LLVM_EXTERNAL_PROJECTS.
  set(NAMED_IS_MLIR_IN_TREE ON)
  get_target_property(source MLIRIR SOURCE_DIR)
  get_target_property(binary MLIRIR BINARY_DIR)
  get_target_property(llvm_source LLVMSupport SOURCE_DIR)
  get_target_property(llvm_binary LLVMSupport BINARY_DIR)
  set(NAMED_MLIR_INCLUDE_DIRS)
  foreach(dir ${source} ${binary} ${llvm_source} ${llvm_binary})
    get_filename_component(dir ${dir}/../../include ABSOLUTE)
    list(APPEND NAMED_MLIR_INCLUDE_DIRS ${dir})
  endforeach()
endif()
list(REMOVE_DUPLICATES NAMED_MLIR_INCLUDE_DIRS)

# A parent project chooses its own flags.
if(NAMED_IS_TOP_LEVEL)
  include(HandleLLVMOptions)
endif()

# What registerAllDialects, registerAllExtensions and registerAllPasses need.
if(TARGET MLIRRegisterAllDialects)
  set(NAMED_ALL_UPSTREAM_LIBS
    MLIRRegisterAllDialects MLIRRegisterAllExtensions MLIRRegisterAllPasses)
else()
  foreach(group DIALECT CONVERSION EXTENSION)
    get_property(libraries GLOBAL PROPERTY MLIR_${group}_LIBS)
    list(APPEND NAMED_ALL_UPSTREAM_LIBS ${libraries})
  endforeach()
endif()
