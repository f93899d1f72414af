# The fuzzers need clang's runtime libraries, so only this target links them.
add_custom_target(named-fuzzers)

# add_named_fuzzer(NAME HARNESS SOURCES... LINK_LIBS LIBS...)
#
# SOURCES are compiled again with the sanitizers, and take the place of their
# copies in LIBS.
function(add_named_fuzzer name harness)
  cmake_parse_arguments(ARG "" "" "LINK_LIBS" ${ARGN})
  # Every build compiles the harness, which keeps it current and linted.
  add_library(${name}-harness OBJECT ${harness})
  add_executable(${name} EXCLUDE_FROM_ALL ${harness} ${ARG_UNPARSED_ARGUMENTS})
  foreach(target ${name}-harness ${name})
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tools)
    target_link_libraries(${target} PRIVATE ${ARG_LINK_LIBS} LLVM)
  endforeach()
  set(flags -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_compile_options(${name} PRIVATE
    ${flags} -O1 -gline-tables-only -fno-exceptions -D_GLIBCXX_ASSERTIONS)
  target_link_options(${name} PRIVATE ${flags})
  set_target_properties(${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF
    RUNTIME_OUTPUT_DIRECTORY ${LLVM_RUNTIME_OUTPUT_INTDIR})
  add_dependencies(named-fuzzers ${name})
endfunction()

get_target_property(sources NamedSchema SOURCES)
list(FILTER sources INCLUDE REGEX "(Error|Lexer|Parser|Printer|Vocabulary)\\.cpp")
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/lib/Schema/)
add_named_fuzzer(named-schema-fuzzer Inputs/SchemaFuzzer.cpp ${sources}
  LINK_LIBS NamedSchema)

add_named_fuzzer(named-npy-fuzzer Inputs/NpyFuzzer.cpp
  ${PROJECT_SOURCE_DIR}/lib/Runtime/DLPack.cpp
  ${PROJECT_SOURCE_DIR}/lib/Runtime/Strides.cpp
  ${PROJECT_SOURCE_DIR}/tools/named-run/Npy.cpp
  LINK_LIBS NamedRuntime)
