add_named_tool(named-run
  Elements.cpp
  Npy.cpp
  named-run.cpp

  USES NamedExecution
)
