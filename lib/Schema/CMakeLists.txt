add_named_library(NamedSchema
  DefaultParser.cpp
  Lexer.cpp
  Parser.cpp
  Printer.cpp
  Schema.cpp
  SchemaError.cpp
  TensorParser.cpp
  TypeParser.cpp
  Vocabulary.cpp

  LINK_LIBS
  NamedRules
)
