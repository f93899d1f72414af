add_named_tool(named-compile named-compile.cpp USES NamedAOT)
