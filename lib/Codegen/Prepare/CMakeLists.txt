add_named_library(NamedCodegenPrepare
  Bounds.cpp
  BufferBounds.cpp
  CSE.cpp
  Checks.cpp
  Composites.cpp
  Division.cpp
  Inline.cpp
  Legality.cpp
  OpChecker.cpp
  Simplify.cpp
  TensorBounds.cpp
  Tensors.cpp
  Tosa.cpp
  VectorBounds.cpp
  Writes.cpp

  USES NamedCodegenPasses NamedSupport
  MLIR_LIBS ${NAMED_ALL_UPSTREAM_LIBS}
)
