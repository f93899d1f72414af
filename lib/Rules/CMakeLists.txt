add_named_library(NamedRules
  Dims.cpp
  Einsum.cpp
  Errors.cpp
  Families/Collective.cpp
  Families/Contraction.cpp
  Families/Creation.cpp
  Families/Indexing.cpp
  Families/Layer.cpp
  Families/Naming.cpp
  Families/Order.cpp
  Families/Pointwise.cpp
  Families/Random.cpp
  Families/Reduction.cpp
  Families/Shape.cpp
  Families/ShapeRearrangement.cpp
  Families/Window.cpp
  Layout.cpp
  LoopSignature.cpp
  Promotion.cpp
  Repairs.cpp
  Signature.cpp
  SignatureBuilder.cpp
  SourceFrames.cpp
  Wording.cpp

  MLIR_LIBS MLIRIR
)
