add_named_library(NamedStableHLOModels
  StableHLOModels.cpp

  USES NamedNameAnalysis
)
