add_named_library(NamedSchema
  Binding.cpp
  DefaultParser.cpp
  Lexer.cpp
  Matching.cpp
  Parser.cpp
  Printer.cpp
  Schema.cpp
  SchemaError.cpp
  SchemaRule.cpp
  TensorParser.cpp
  TypeParser.cpp
  Vocabulary.cpp

  USES NamedRules
)
