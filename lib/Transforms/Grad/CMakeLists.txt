add_named_library(NamedGrad
  GradPass.cpp
  Gradients.cpp
  MoveDerivatives.cpp
  PointwiseDerivatives.cpp
  ProductDerivatives.cpp
  ReductionDerivatives.cpp
  Total.cpp
  WindowDerivatives.cpp

  USES NamedDecompose
)
