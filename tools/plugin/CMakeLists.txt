add_library(NamedPlugin MODULE NamedPlugin.cpp)
set_target_properties(NamedPlugin PROPERTIES PREFIX "")
target_link_libraries(NamedPlugin PRIVATE NamedCompiler)
target_link_options(NamedPlugin PRIVATE LINKER:-z,defs)
