add_subdirectory(named-opt)
add_subdirectory(plugin)
