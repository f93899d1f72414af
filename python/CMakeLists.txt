find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "${Python_EXECUTABLE} has no nanobind; install it, or "
    "leave Python out with -DNAMED_ENABLE_PYTHON=OFF")
endif()

# nanobind needs RTTI, whether or not LLVM has it.
add_compile_options(-frtti)
# Its sources do not follow these of LLVM's conventions.
add_compile_options(-Wno-cast-qual -Wno-covered-switch-default)
# Its assertions ask for the GIL at each change of a reference count.
add_compile_options(-DNDEBUG)

nanobind_add_module(NamedPython NOMINSIZE NOSTRIP NB_SUPPRESS_WARNINGS
  NB_DOMAIN named_mlir
  native/Analysis.cpp
  native/Array.cpp
  native/Compilation.cpp
  native/Context.cpp
  native/Digest.cpp
  native/DLPack.cpp
  native/Execution.cpp
  native/Fingerprint.cpp
  native/Graph.cpp
  native/Guards.cpp
  native/Interrupts.cpp
  native/Job.cpp
  native/Module.cpp
  native/Operators.cpp
  native/Regions.cpp
  native/Schema.cpp
  native/Transforms.cpp
)
# With a RUNPATH in place of an RPATH, libLLVM would load the system's
# libstdc++, which may be too old for a conda package that is imported later.
target_link_options(NamedPython PRIVATE
  LINKER:--exclude-libs,ALL LINKER:--disable-new-dtags)
set_target_properties(NamedPython PROPERTIES
  OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/modules)

configure_file(named_mlir.py.in named_mlir.py @ONLY)
# PyTorch finds the back end of a build as it does a wheel's, by this metadata.
file(CONFIGURE OUTPUT named_mlir_build.dist-info/METADATA CONTENT
  "Metadata-Version: 2.1\nName: named-mlir-build\nVersion: ${Named_VERSION}\n")
file(CONFIGURE OUTPUT named_mlir_build.dist-info/entry_points.txt CONTENT
  "[torch_dynamo_backends]\nnamed = named_mlir:torch_backend\n")

if(SKBUILD)
  include(Wheel.cmake)
else()
  target_link_libraries(NamedPython PRIVATE NamedCAPI)
  named_link_upstream_c_api(NamedPython PRIVATE MLIRCAPIFunc MLIRCAPIMath
    MLIRCAPISCF MLIRCAPITensor)
endif()
