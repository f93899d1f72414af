add_named_library(NamedShard
  ShardPass.cpp
  Sharding.cpp
  ShardingPlan.cpp

  USES NamedDecompose
)
