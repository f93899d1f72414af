add_named_library(NamedToLinalg
  ActivationLowering.cpp
  AxisSizes.cpp
  CollectiveLowering.cpp
  Contraction.cpp
  Convolution.cpp
  CreationLowering.cpp
  Division.cpp
  ElementChecks.cpp
  ElementLoops.cpp
  LayerLowering.cpp
  LookupLowering.cpp
  MaskLowering.cpp
  MoveLowering.cpp
  NamedToLinalg.cpp
  Norms.cpp
  OpLowering.cpp
  OrderLowering.cpp
  Philox.cpp
  PointwiseLowering.cpp
  ProductLowering.cpp
  RandomLowering.cpp
  Real.cpp
  ReductionLowering.cpp
  Scalars.cpp
  ScanLowering.cpp
  ShapeLowering.cpp
  SizeTracker.cpp
  Sort.cpp
  SpecialFunctions.cpp
  WindowLowering.cpp
  Windows.cpp

  USES NamedTransforms
  MLIR_LIBS MLIRArithUtils MLIRControlFlowDialect MLIRMathDialect MLIRSCFDialect
)
