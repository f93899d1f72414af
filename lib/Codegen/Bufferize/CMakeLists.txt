add_named_library(NamedCodegenBufferize
  Bufferize.cpp
  Buffers.cpp
  Deallocation.cpp
  Tensors.cpp
  Views.cpp

  USES NamedCodegenPasses
  MLIR_LIBS ${NAMED_ALL_UPSTREAM_LIBS}
)
