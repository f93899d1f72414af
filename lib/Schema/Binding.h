// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A schema bound to the types and the `Dimname` arguments of one call.

#ifndef NAMED_LIB_SCHEMA_BINDING_H
#define NAMED_LIB_SCHEMA_BINDING_H

#include "named/Schema/SchemaRule.h"

namespace mlir::named {

/// What a pattern says of one dimension.
struct DimTerm {
  /// Dimensions with equal labels have one name and one size.
  using Label = std::pair<StringRef, int64_t>;

  /// Nothing for `*`.
  std::optional<Label> label = std::nullopt;
  /// The name, if the schema or a `Dimname` argument gives it.
  StringAttr name = {};
};

/// An operand or a result.
struct BoundValue {
  /// Null unless it is a ranked tensor that the schema declares.
  const Slot *slot = nullptr;
  /// The sizes that its type has.
  ArrayRef<int64_t> shape = {};
  /// The pattern without its ellipsis, and where that stands.
  std::optional<SmallVector<DimTerm, 4>> terms = std::nullopt;
  std::optional<unsigned> ellipsis = std::nullopt;
  /// Of a result: the written operand that it is the value of.
  std::optional<unsigned> target = std::nullopt;
};

struct Binding {
  SmallVector<BoundValue, 3> operands;
  SmallVector<BoundValue, 1> results;
  std::shared_ptr<const Roles> roles;
  /// Whether the dimensions under some operand's ellipsis are not known.
  bool isEllipsisOpen = false;

  RuleOr<Signature> apply(ArrayRef<Dims> dims) const;
};

} // namespace mlir::named

#endif // NAMED_LIB_SCHEMA_BINDING_H
