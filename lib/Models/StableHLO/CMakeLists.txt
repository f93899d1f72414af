add_named_library(NamedStableHLOModels
  Attributes.cpp
  Contraction.cpp
  Device.cpp
  Indexing.cpp
  Pointwise.cpp
  Reduction.cpp
  RuleTable.cpp
  Shape.cpp
  StableHLOModels.cpp
  TMTensor.cpp

  USES NamedNameAnalysis
)
