add_library(NamedDriver MODULE Driver.cpp)
target_link_libraries(NamedDriver PRIVATE NamedJIT)
target_link_options(NamedDriver PRIVATE LINKER:-z,defs LINKER:--exclude-libs,ALL)
