add_subdirectory(Dialect/Named/IR)
add_subdirectory(Dialect/Named/Transforms)
add_subdirectory(Conversion/NamedToLinalg)
