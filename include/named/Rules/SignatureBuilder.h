// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The builder that the rules are written with.

#ifndef NAMED_RULES_SIGNATUREBUILDER_H
#define NAMED_RULES_SIGNATUREBUILDER_H

#include "named/Rules/Errors.h"

#include "llvm/ADT/SmallBitVector.h"

namespace mlir::named {

/// The name that an entry of a list stands for: null for the wildcard.
inline StringAttr nameOrNull(StringAttr entry) {
  return entry && entry == kWildcard ? StringAttr() : entry;
}

/// Builds a signature whose results are alike. A step that fails records its
/// error and leaves the builder usable; `finish` returns the first error, where
/// a clash of sizes comes last since a clash of names explains it better.
class SignatureBuilder {
public:
  /// The operands after the first `numTensors` are for `takeExtent`.
  SignatureBuilder(ArrayRef<Dims> operands, unsigned numTensors);

  unsigned rank(unsigned operand = 0) const { return operands[operand].size(); }
  const Dim &get(OperandDim dim) const { return dim.in(operands); }

  void fail(RuleError error);

  /// Fails if `dim` has a static size that `groups` does not divide.
  void requireGroups(OperandDim dim, int64_t groups);

  /// Refuses the size 0 for `dim`, which must have its axis already.
  void requireElement(OperandDim dim);

  /// Gives `dim` a whole axis of `size`, unless that is dynamic. `reason` is
  /// that of the `BadSize` if it has another.
  void requireSize(OperandDim dim, int64_t size, std::string reason);

  /// Resolves `ref`, or fails.
  std::optional<unsigned> find(unsigned operand, DimRef ref);

  /// Resolves `refs`, by default all, to distinct dimensions of operand 0. As
  /// in PyTorch, positions 0 and -1 of a scalar are allowed and select nothing.
  llvm::SmallBitVector select(std::optional<ArrayRef<DimRef>> refs);

  /// For each dimension of operand 0, its position in `listed`.
  SmallVector<std::optional<size_t>> findEntries(ArrayRef<DimRef> listed);

  /// `value`, or the next `index` operand if it is dynamic.
  Extent takeExtent(int64_t value);
  SmallVector<Extent> takeExtents(ArrayRef<int64_t> values);

  unsigned addAxis(AxisKind kind, Extent size);
  unsigned addWindow(const Window &window);
  void setIndex(OperandDim dim, Index index);

  /// Gives `dim` an axis of its own, and returns the result dimension that
  /// continues it.
  ResultDim pass(OperandDim dim, AxisKind kind = AxisKind::Parallel);

  /// Appends each dimension of operand 0, with an axis of its own. That is
  /// parallel, unless the dimension is set in `whole`.
  void appendAll(const llvm::SmallBitVector &whole = {});

  /// Gives the dimensions in `column` one axis, and so one size. With
  /// `broadcast`, those of static size 1 are exempt.
  Index shareAxis(ArrayRef<OperandDim> column, AxisKind kind,
                  bool broadcast = false);

  /// Ties the dimensions in `column`, and returns one that has their name.
  OperandDim match(ArrayRef<OperandDim> column);

  /// Gives the dimensions in `column` one axis and one name, and returns the
  /// result dimension that continues them.
  ResultDim unify(ArrayRef<OperandDim> column,
                  AxisKind kind = AxisKind::Parallel);

  /// `unify`, with `checkAlignment`, for dimensions that meet by position.
  ResultDim unifyAligned(ArrayRef<OperandDim> column, bool broadcast);

  /// Fails if an unnamed dimension of `column` faces `name` although its
  /// operand has that name elsewhere.
  void checkAlignment(ArrayRef<OperandDim> column, OperandDim name);

  /// Appends the dimensions of the operands from `first` on, less the last
  /// `skip` of each, aligned from the right and unified.
  void appendUnified(unsigned first, unsigned skip);

  /// Broadcasts `operand` over the result so far, and unifies their names.
  void broadcastOverResult(unsigned operand);

  /// The result dimension with `index` that takes the name of `source`.
  ResultDim inherit(Index index, OperandDim source) const {
    return {index, get(source).name, source};
  }
  void append(const ResultDim &dim) { result().push_back(dim); }
  SmallVectorImpl<ResultDim> &result() { return signature.results.front(); }

  RuleOr<Signature> finish(unsigned numResults = 1);

  Signature signature;

private:
  /// Puts `dim` on `axis`, and unifies their sizes.
  void bind(OperandDim dim, unsigned axis);

  ArrayRef<Dims> operands;
  unsigned numTensors;
  unsigned nextOperand;
  /// For each axis, the dimension that its static size comes from.
  SmallVector<OperandDim, 4> sizeSources;
  std::optional<RuleError> error;
  std::optional<errors::SizeMismatch> sizeError;
};

/// Fails if `dims`, the names of `result` or more, has a name twice.
std::optional<RuleError> findDuplicate(const Dims &dims,
                                       ArrayRef<ResultDim> result);

} // namespace mlir::named

#endif // NAMED_RULES_SIGNATUREBUILDER_H
