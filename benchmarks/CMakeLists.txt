add_library(NamedDriver MODULE Driver.cpp)
target_link_libraries(NamedDriver PRIVATE NamedExecution)
set_output_directory(NamedDriver LIBRARY_DIR ${LLVM_LIBRARY_OUTPUT_INTDIR})
target_link_options(NamedDriver PRIVATE LINKER:-z,defs LINKER:--exclude-libs,ALL)
