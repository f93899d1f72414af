add_executable(named-opt named-opt.cpp)
target_link_libraries(named-opt PRIVATE NamedCompiler)
