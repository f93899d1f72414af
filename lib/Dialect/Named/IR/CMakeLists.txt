add_named_library(NamedDialect
  ActivationOps.cpp
  Clauses.cpp
  CollectiveOps.cpp
  CreationOps.cpp
  Diagnostics.cpp
  DimsAttr.cpp
  Folding.cpp
  LayerOps.cpp
  LocalNames.cpp
  LookupOps.cpp
  MaskOps.cpp
  MoveOps.cpp
  NamedDialect.cpp
  NamedInterfaces.cpp
  NamingOps.cpp
  OrderOps.cpp
  PointwiseOps.cpp
  PositionalForms.cpp
  ProductOps.cpp
  RandomOps.cpp
  ReductionOps.cpp
  ShapeOps.cpp
  WindowOps.cpp

  DEPENDS NamedDialectIncGen
  LINK_LIBS NamedRules
)
