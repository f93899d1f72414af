add_named_library(NamedToLinalg
  AxisSizes.cpp
  CreationLowering.cpp
  NamedToLinalg.cpp
  OpLowering.cpp
  PointwiseLowering.cpp
  ProductLowering.cpp
  ReductionLowering.cpp
  Scalars.cpp
  ShapeLowering.cpp
  SizeTracker.cpp

  DEPENDS NamedNamedToLinalgPassIncGen
  LINK_LIBS NamedTransforms
)
target_include_directories(NamedToLinalg PRIVATE ${PROJECT_SOURCE_DIR}/lib)
