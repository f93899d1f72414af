add_named_library(NamedCodegenBufferize
  Bufferize.cpp
  CarriedTensors.cpp
  Buffers.cpp
  Deallocation.cpp
  PartialWrites.cpp
  Tensors.cpp
  Views.cpp
  WrittenArguments.cpp

  USES NamedCodegenPasses
  MLIR_LIBS ${NAMED_ALL_UPSTREAM_LIBS}
)
