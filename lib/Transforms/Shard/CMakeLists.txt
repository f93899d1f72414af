add_named_library(NamedShard
  ControlFlow.cpp
  ShardPass.cpp
  Sharding.cpp
  ShardingPlan.cpp

  USES NamedDecompose
)
