add_executable(named-run
  Elements.cpp
  Npy.cpp
  named-run.cpp
)
target_link_libraries(named-run PRIVATE NamedJIT)
