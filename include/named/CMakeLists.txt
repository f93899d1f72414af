add_subdirectory(Dialect/Named/IR)
