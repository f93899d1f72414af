add_subdirectory(Linalg)
add_subdirectory(StableHLO)
add_subdirectory(Tensor)
add_subdirectory(Tosa)

add_named_library(NamedModels
  Models.cpp

  USES NamedLinalgModels NamedStableHLOModels NamedTensorModels NamedTosaModels
)
