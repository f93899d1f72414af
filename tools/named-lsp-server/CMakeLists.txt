add_executable(named-lsp-server
  Inspection.cpp
  Server.cpp
  Text.cpp
  Upstream.cpp
  named-lsp-server.cpp
)
target_link_libraries(named-lsp-server PRIVATE NamedCompiler)
set_source_files_properties(Server.cpp PROPERTIES
  COMPILE_DEFINITIONS NAMED_VERSION="${PROJECT_VERSION}")
