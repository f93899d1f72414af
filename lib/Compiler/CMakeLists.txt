add_named_library(NamedCompiler
  Registration.cpp
)
