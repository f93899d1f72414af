add_named_library(NamedDialect
  CollectiveOps.cpp
  ContractionOps.cpp
  ControlOps.cpp
  CreationOps.cpp
  CustomDirectives.cpp
  Diagnostics.cpp
  DimsAttr.cpp
  Folding.cpp
  Hints.cpp
  IndexingOps.cpp
  LayerOps.cpp
  LocalNames.cpp
  NamedDialect.cpp
  NamedInterfaces.cpp
  NamingOps.cpp
  OrderOps.cpp
  PointwiseOps.cpp
  PositionalForms.cpp
  RandomOps.cpp
  ReductionOps.cpp
  ShapeOps.cpp
  WindowOps.cpp

  USES NamedRules
  MLIR_LIBS MLIRArithDialect MLIRBytecodeOpInterface MLIRFunctionInterfaces
    MLIRSideEffectInterfaces MLIRTransformUtils
)
