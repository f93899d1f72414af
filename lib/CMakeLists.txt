add_subdirectory(Compiler)
