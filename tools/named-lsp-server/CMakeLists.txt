add_named_tool(named-lsp-server
  Inspection.cpp
  Server.cpp
  Text.cpp
  Upstream.cpp
  named-lsp-server.cpp

  USES NamedCheck
  MLIR_LIBS MLIRLspServerLib ${NAMED_ALL_UPSTREAM_LIBS}
)
