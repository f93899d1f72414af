// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds and applies the rule of any op.

#ifndef NAMED_LIB_ANALYSIS_RULEBOOK_H
#define NAMED_LIB_ANALYSIS_RULEBOOK_H

#include "named/Analysis/SchemaRules.h"

namespace mlir::named::detail {

/// Whether `op` is of another dialect than `named`.
bool isForeign(Operation *op);

class RuleBook {
public:
  explicit RuleBook(SchemaRules schemas) : schemas(std::move(schemas)) {}

  /// Whether `op` has a rule: by its interface, else by a schema, else as an op
  /// of StableHLO. `callee` is the external function that it calls, or null.
  bool add(Operation *op, FunctionOpInterface callee = {});

  /// Applies the rule of `op`, which has been added, as it is.
  RuleOr<Signature> applyExactly(Operation *op, ArrayRef<Dims> operands) const;

  /// The author of another dialect's op cannot add a `rename`, so a name that
  /// its result would repeat is dropped instead, and the error put in `repeat`.
  RuleOr<Signature> apply(Operation *op, ArrayRef<Dims> operands,
                          std::optional<RuleError> *repeat = nullptr) const;

  /// Makes `apply` leave `name` out of the results of `op`. Returns whether
  /// that is new.
  bool withhold(Operation *op, StringAttr name) {
    return withheld.insert({op, name}).second;
  }

  /// Whether the rule of `op` is not its interface's.
  bool isBound(Operation *op) const { return bound.contains(op); }

private:
  SchemaRules schemas;
  DenseMap<Operation *, BoundRule> bound;
  DenseSet<std::pair<Operation *, StringAttr>> withheld;
};

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_RULEBOOK_H
