add_subdirectory(Codegen)
add_subdirectory(Compiler)
add_subdirectory(Rules)
add_subdirectory(Runtime)
