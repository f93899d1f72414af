add_named_library(NamedGrad
  Differentiation.cpp
  Families/Collective.cpp
  Families/Contraction.cpp
  Families/Indexing.cpp
  Families/Layer.cpp
  Families/Order.cpp
  Families/Pointwise.cpp
  Families/Random.cpp
  Families/Reduction.cpp
  Families/Shape.cpp
  Families/Window.cpp
  GradPass.cpp
  Gradients.cpp
  ScanGradient.cpp
  Total.cpp

  USES NamedDecompose
)
