add_named_library(NamedToLinalg
  ActivationLowering.cpp
  AxisSizes.cpp
  Contraction.cpp
  Convolution.cpp
  ElementChecks.cpp
  ElementLoops.cpp
  Families/Collective.cpp
  Families/Contraction.cpp
  Families/Creation.cpp
  Families/Indexing.cpp
  Families/Layer.cpp
  Families/Order.cpp
  Families/Pointwise.cpp
  Families/Random.cpp
  Families/Reduction.cpp
  Families/Shape.cpp
  Families/Window.cpp
  MaskLowering.cpp
  NamedToLinalg.cpp
  Norms.cpp
  OpLowering.cpp
  Scalar/Division.cpp
  Scalar/Philox.cpp
  Scalar/Real.cpp
  Scalar/Scalars.cpp
  Scalar/SpecialFunctions.cpp
  ScanLowering.cpp
  ShapeLowering.cpp
  SizeTracker.cpp
  Sort.cpp
  Windows.cpp

  USES NamedTransforms
  MLIR_LIBS MLIRArithUtils MLIRControlFlowDialect MLIRMathDialect MLIRSCFDialect
)
