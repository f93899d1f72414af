add_named_library(NamedCodegenPrepare
  Bounds.cpp
  BufferBounds.cpp
  Checks.cpp
  OpChecker.cpp
  TensorBounds.cpp
  Tosa.cpp
  VectorBounds.cpp

  USES NamedCodegenCommon
)
