add_named_library(NamedGrad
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
  Total.cpp

  USES NamedDecompose
)
