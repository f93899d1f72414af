add_named_library(NamedGrad
  Families/Contraction.cpp
  Families/Pointwise.cpp
  Families/Reduction.cpp
  Families/Shape.cpp
  Families/Window.cpp
  GradPass.cpp
  Gradients.cpp
  Total.cpp

  USES NamedDecompose
)
