add_subdirectory(named-compile)
add_subdirectory(named-opt)
add_subdirectory(named-run)
add_subdirectory(plugin)
