add_named_library(NamedRules
  CollectiveRules.cpp
  ConvolutionRules.cpp
  Dims.cpp
  Einsum.cpp
  Errors.cpp
  History.cpp
  LayerRules.cpp
  Layout.cpp
  LookupRules.cpp
  LoopSignature.cpp
  MaskRules.cpp
  MoveRules.cpp
  NamingRules.cpp
  OrderRules.cpp
  PointwiseRules.cpp
  ProductRules.cpp
  Promotion.cpp
  ReductionRules.cpp
  Repairs.cpp
  ShapeRules.cpp
  Signature.cpp
  SignatureBuilder.cpp
  WindowRules.cpp
  Wording.cpp

  MLIR_LIBS MLIRIR
)
