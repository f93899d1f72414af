// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The parts of the schema parser.

#ifndef NAMED_LIB_SCHEMA_PARSER_H
#define NAMED_LIB_SCHEMA_PARSER_H

#include "Lexer.h"

namespace mlir::named::schema {

/// Parses the type of an argument or a result. `numFreshSets` counts the bare
/// `!` of the schema so far.
ParseResult parseType(Lexer &lexer, unsigned &numFreshSets, SchemaType &type);

/// Parses what follows the `<` of a tensor, up to and with the `>`.
ParseResult parsePattern(Lexer &lexer, SchemaType &tensor);

/// Parses what follows `Float(`, up to and with the `)`.
ParseResult parseRefinement(Lexer &lexer, TensorRefinement &refinement);

/// Parses what follows the `=` of an argument of `type`.
ParseResult parseDefault(Lexer &lexer, const SchemaType &type,
                         SchemaValue &value);

} // namespace mlir::named::schema

#endif // NAMED_LIB_SCHEMA_PARSER_H
