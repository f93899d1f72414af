// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The search for one more op that makes a rule accept its operands.

#ifndef NAMED_LIB_RULES_REPAIRS_H
#define NAMED_LIB_RULES_REPAIRS_H

#include "named/Rules/Wording.h"

namespace mlir::named {

/// Finds repairs by trying likely ones against the rule itself, so each one
/// offered is known to work. They are returned as sentences.
class RepairFinder {
public:
  RepairFinder(ArrayRef<Dims> operands, Rule rule, const Roles *roles,
               const Wording &wording)
      : operands(operands), rule(rule), roles(roles), wording(wording) {}

  /// Reorders or renames one of the operands of two dimensions that clash.
  std::optional<std::string> forClash(OperandDim first,
                                      OperandDim second) const;

  /// Reorders or renames the operand of `dim`, so that `wanted` is there.
  std::optional<std::string> forExpected(OperandDim dim,
                                         StringAttr wanted) const;

  /// Gives one of `sources` a name that no operand has.
  std::optional<std::string> forDuplicate(ArrayRef<OperandDim> sources) const;

  /// Aligns `mover` to `anchor`, in a way that keeps the rank of the result.
  std::optional<std::string> align(unsigned mover, unsigned anchor) const;

private:
  bool accepts(unsigned operand, const Dims &dims) const;
  /// Two dimensions of one name, the last in `operand`, that dimensions of size
  /// 1 keep apart, as in `t[:, None] - t`. Or else none.
  SmallVector<OperandDim, 2> findSetApart(unsigned operand) const;
  std::optional<std::string> tryOrder(unsigned operand,
                                      const Dims &order) const;
  std::optional<std::string> tryName(OperandDim dim, StringAttr name) const;

  ArrayRef<Dims> operands;
  Rule rule;
  const Roles *roles;
  const Wording &wording;
};

/// The one of `names` that `typo` is most likely a slip for, if any.
StringAttr findNearestName(StringAttr typo, ArrayRef<StringAttr> names);

} // namespace mlir::named

#endif // NAMED_LIB_RULES_REPAIRS_H
