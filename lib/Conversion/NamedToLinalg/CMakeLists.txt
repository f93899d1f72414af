add_named_library(NamedToLinalg
  AxisSizes.cpp
  Composites.cpp
  ElementLoops.cpp
  Families/Collective.cpp
  Families/Contraction.cpp
  Families/Control.cpp
  Families/Creation.cpp
  Families/Indexing.cpp
  Families/Layer.cpp
  Families/Order.cpp
  Families/Pointwise.cpp
  Families/Random.cpp
  Families/Reduction.cpp
  Families/Shape.cpp
  Families/Window.cpp
  IndexedAccess.cpp
  NamedToLinalg.cpp
  OpLowering.cpp
  Scalar/Division.cpp
  Scalar/Philox.cpp
  Scalar/Real.cpp
  Scalar/Scalars.cpp
  Scalar/SpecialFunctions.cpp
  SizeTracker.cpp

  USES NamedDecompose
  MLIR_LIBS MLIRArithUtils MLIRControlFlowDialect MLIRMathDialect MLIRSCFDialect
)
# Each documented target brings those before it.
target_link_libraries(NamedToLinalg INTERFACE NamedTransforms)
