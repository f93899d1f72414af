add_named_library(NamedBuilder
  Builder.cpp
  Emitter.cpp
  FunctionCopy.cpp
  Functions.cpp
  OpView.cpp
  TensorExpr.cpp

  HEADERS named/Dialect/Named/Transforms/Builder.h
  USES NamedCheck
)
