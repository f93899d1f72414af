add_executable(named-compile named-compile.cpp)
target_link_libraries(named-compile PRIVATE NamedAheadOfTime)
