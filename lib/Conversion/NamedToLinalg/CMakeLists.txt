add_named_library(NamedToLinalg
  AxisSizes.cpp
  CreationLowering.cpp
  ElementChecks.cpp
  NamedToLinalg.cpp
  OpLowering.cpp
  Philox.cpp
  PointwiseLowering.cpp
  ProductLowering.cpp
  RandomLowering.cpp
  Real.cpp
  ReductionLowering.cpp
  Scalars.cpp
  ShapeLowering.cpp
  SizeTracker.cpp
  SpecialFunctions.cpp

  DEPENDS NamedNamedToLinalgPassIncGen
  LINK_LIBS NamedTransforms
)
target_include_directories(NamedToLinalg PRIVATE ${PROJECT_SOURCE_DIR}/lib)
