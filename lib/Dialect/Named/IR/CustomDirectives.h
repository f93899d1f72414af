// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The clauses of ops: their syntax, their attributes, and what rules take.

#ifndef NAMED_LIB_DIALECT_NAMED_IR_CUSTOMDIRECTIVES_H
#define NAMED_LIB_DIALECT_NAMED_IR_CUSTOMDIRECTIVES_H

#include "named/Rules/Rules.h"

#include "mlir/IR/OpImplementation.h"

namespace mlir::named {

/// What an entry of a clause may be. A name is allowed by all but `kRest`.
enum Entry : uint8_t {
  /// A name or a position.
  kDim = 1,
  /// A name or the wildcard.
  kName = 2,
  /// The ellipsis.
  kRest = 4,
};

/// Whether `attr` is one of the `Entry` flags in `allowed`.
bool isEntry(Attribute attr, unsigned allowed);

/// Whether `attr` is a dim, or an array of two.
bool isDimPair(Attribute attr);

/// Checks that the string attribute `name` of `op` is one of `choices`.
LogicalResult verifyChoice(Operation *op, StringRef name,
                           ArrayRef<StringRef> choices);

SmallVector<DimRef> toRefs(ArrayAttr dims);
std::optional<SmallVector<DimRef>> toOptionalRefs(ArrayAttr dims);
SmallVector<StringAttr> toNames(ArrayAttr names);
/// Null stands for an empty list.
SmallVector<DimPair> toPairs(ArrayAttr pairs);

// Custom directives. The op's verifier checks which entries it allows.

/// `N`, `*`, `...` or `-1`.
ParseResult parseEntry(AsmParser &parser, Attribute &entry);
ParseResult parseEntry(AsmParser &parser, StringAttr &entry);
void printEntry(AsmPrinter &printer, Operation *, Attribute entry);

/// `[N, 1, ...]`
ParseResult parseEntries(AsmParser &parser, ArrayAttr &entries);
void printEntries(AsmPrinter &printer, Operation *, ArrayAttr entries);
ParseResult parseOptionalEntries(AsmParser &parser, ArrayAttr &entries);
void printOptionalEntries(AsmPrinter &printer, Operation *, ArrayAttr entries);

/// `[B, *, ...]` or `[N -> B, C -> *]`
ParseResult parseRenaming(AsmParser &parser, ArrayAttr &dims, ArrayAttr &names);
void printRenaming(AsmPrinter &printer, Operation *, ArrayAttr dims,
                   ArrayAttr names);

/// `[D, E = I]`
ParseResult parsePairs(AsmParser &parser, ArrayAttr &pairs);
void printPairs(AsmPrinter &printer, Operation *, ArrayAttr pairs);

/// `3` or `?`
ParseResult parseExtent(AsmParser &parser, IntegerAttr &extent);
void printExtent(AsmPrinter &printer, Operation *, IntegerAttr extent);

/// `[3, ?, -1]`
ParseResult parseExtents(AsmParser &parser, DenseI64ArrayAttr &extents);
void printExtents(AsmPrinter &printer, Operation *, DenseI64ArrayAttr extents);

/// `[C = 3, W = -1]`
ParseResult parseNamedSizes(AsmParser &parser, ArrayAttr &names,
                            DenseI64ArrayAttr &sizes);
void printNamedSizes(AsmPrinter &printer, Operation *, ArrayAttr names,
                     DenseI64ArrayAttr sizes);

/// `2`, `true`, `0.5`, `-inf` or `nan`, as an i64 or an f64.
ParseResult parseNumber(AsmParser &parser, Attribute &number);
void printNumber(AsmPrinter &printer, Operation *, Attribute number);

/// A number, as an f64.
ParseResult parseFloat(AsmParser &parser, FloatAttr &number);
void printFloat(AsmPrinter &printer, Operation *, FloatAttr number);

/// Parses `OPERAND, ... -> RESULT, ...`, or one type for all operands and the
/// result. It is given an op's parsed operands, and then the variables for the
/// types of its operands and results, all grouped as in ODS.
class TypeParser {
public:
  using Operand = OpAsmParser::UnresolvedOperand;

  void add(const Operand &) { groupSizes.push_back(1); }
  void add(const std::optional<Operand> &group) {
    groupSizes.push_back(group.has_value());
  }
  void add(ArrayRef<Operand> group) { groupSizes.push_back(group.size()); }
  void add(Type &type) { groups.push_back({&type, nullptr}); }
  void add(SmallVectorImpl<Type> &types) {
    groups.push_back({nullptr, &types});
  }

  ParseResult parse(OpAsmParser &parser) const;

private:
  SmallVector<size_t> groupSizes;
  SmallVector<std::pair<Type *, SmallVectorImpl<Type> *>> groups;
};

template <typename... Groups>
ParseResult parseTypes(OpAsmParser &parser, Groups &&...groups) {
  TypeParser types;
  (types.add(groups), ...);
  return types.parse(parser);
}

/// Always prints the long form, which FileCheck tests of our output rely on.
template <typename... Groups>
void printTypes(OpAsmPrinter &printer, Operation *op, const Groups &...) {
  printer << op->getOperandTypes() << " -> " << op->getResultTypes();
}

} // namespace mlir::named

#endif // NAMED_LIB_DIALECT_NAMED_IR_CUSTOMDIRECTIVES_H
