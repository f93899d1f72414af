add_named_library(NamedTransforms
  Batching.cpp
  BatchingRules.cpp
  Builder.cpp
  Draft.cpp
  Emit/Attention.cpp
  Emit/Decompositions.cpp
  Emit/Emitter.cpp
  Emit/Functions.cpp
  Emit/Site.cpp
  Emit/Terms.cpp
  Emit/Windows.cpp
  Erasure.cpp
  FunctionPasses.cpp
  Gradients/Gradients.cpp
  Gradients/MoveDerivatives.cpp
  Gradients/PointwiseDerivatives.cpp
  Gradients/ProductDerivatives.cpp
  Gradients/ReductionDerivatives.cpp
  Gradients/Total.cpp
  Gradients/WindowDerivatives.cpp
  Inference.cpp
  Passes.cpp
  Remarks.cpp
  Sharding.cpp
  ShardingPlan.cpp

  DEPENDS NamedTransformsPassIncGen
  LINK_LIBS NamedAnalysis
)
target_include_directories(NamedTransforms PRIVATE ${PROJECT_SOURCE_DIR}/lib)
