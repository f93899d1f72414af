add_named_library(NamedSchema
  Schema.cpp

  LINK_LIBS
  NamedRules
)
