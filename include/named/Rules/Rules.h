// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rule of each op family: a pure function from operands to a signature.
//
// Tensor operands come first. Each `ShapedType::kDynamic` among a rule's
// integers stands for the next of the `index` operands that follow them. Lists
// of names hold valid names, `kWildcard` and `kEllipsis`.

#ifndef NAMED_RULES_RULES_H
#define NAMED_RULES_RULES_H

#include "named/Rules/Errors.h"

namespace mlir::named {

//===----------------------------------------------------------------------===//
// Creation and pointwise ops
//===----------------------------------------------------------------------===//

/// A new tensor with the dimensions `result`. `parameters` are the op's other
/// integers, which take their operands after the sizes.
RuleOr<Signature> creationRule(ArrayRef<Dims> operands, const Dims &result,
                               ArrayRef<int64_t> parameters = {});

/// A new tensor like operand 0. The others of the first `numTensors` operands
/// stretch over it, and unify their names with it.
RuleOr<Signature> randomRule(ArrayRef<Dims> operands, unsigned numTensors,
                             int64_t seed);

/// Lines the operands up at their last dimensions and unifies names and sizes.
/// A static size 1 stretches.
RuleOr<Signature> pointwiseRule(ArrayRef<Dims> operands);

/// A change of the one operand's type to that of `result`, which keeps all
/// dimensions if it keeps the rank, and otherwise none.
RuleOr<Signature> retypeRule(ArrayRef<Dims> operands, const Dims &result);

/// Writing operand 1 into operand 0. A target with any name must have exactly
/// the value's names; one with none takes them.
RuleOr<Signature> assignRule(ArrayRef<Dims> operands);

//===----------------------------------------------------------------------===//
// Naming and ordering
//===----------------------------------------------------------------------===//

/// Sets the names to `names`, where an ellipsis keeps those that it covers.
RuleOr<Signature> renameRule(ArrayRef<Dims> operands,
                             ArrayRef<StringAttr> names);

/// Sets the names of the dimensions `from` to `to`, all at once.
RuleOr<Signature> renameRule(ArrayRef<Dims> operands, ArrayRef<DimRef> from,
                             ArrayRef<StringAttr> to);

/// As `renameRule`, but a name that is there must stay.
RuleOr<Signature> refineRule(ArrayRef<Dims> operands,
                             ArrayRef<StringAttr> names);

/// Permutes into `order`, with a size-1 dimension for each new name. An
/// ellipsis stands for the unlisted dimensions.
RuleOr<Signature> alignToRule(ArrayRef<Dims> operands,
                              ArrayRef<StringAttr> order);

/// Aligns operand 0 to the names of operand 1.
RuleOr<Signature> alignAsRule(ArrayRef<Dims> operands);

/// Permutes into `order`, which lists each dimension once. The name `kWildcard`
/// inserts a dimension of size 1.
RuleOr<Signature> permuteRule(ArrayRef<Dims> operands, ArrayRef<DimRef> order);

/// Swaps the two dimensions `dims`.
RuleOr<Signature> transposeRule(ArrayRef<Dims> operands, ArrayRef<DimRef> dims);

//===----------------------------------------------------------------------===//
// Changes of shape
//===----------------------------------------------------------------------===//

/// Merges the adjacent `dims` into one called `name`. `[first, ..., last]`
/// stands for a range.
RuleOr<Signature> flattenRule(ArrayRef<Dims> operands, ArrayRef<DimRef> dims,
                              StringAttr name);

/// Splits `dim` into `names` of `sizes`, one of which may be -1.
RuleOr<Signature> unflattenRule(ArrayRef<Dims> operands, DimRef dim,
                                ArrayRef<StringAttr> names,
                                ArrayRef<int64_t> sizes);

/// Drops those of `dims`, by default all, that have size 1.
RuleOr<Signature> squeezeRule(ArrayRef<Dims> operands,
                              std::optional<ArrayRef<DimRef>> dims);

/// Stretches to `sizes`, adding unnamed dimensions on the left; -1 keeps a
/// size.
RuleOr<Signature> expandRule(ArrayRef<Dims> operands, ArrayRef<int64_t> sizes);

/// Stretches operand 0 to the sizes of operand 1, and unifies their names.
RuleOr<Signature> expandAsRule(ArrayRef<Dims> operands);

/// Takes the point `index` of `dim`, which leaves the result.
RuleOr<Signature> selectRule(ArrayRef<Dims> operands, DimRef dim,
                             int64_t index);

/// Takes a `Window` of `dim`, which keeps its name.
RuleOr<Signature> sliceRule(ArrayRef<Dims> operands, DimRef dim, int64_t start,
                            int64_t stop, int64_t step);

/// Takes `length` points of `dim` from `start` on, which must all exist.
RuleOr<Signature> narrowRule(ArrayRef<Dims> operands, DimRef dim, int64_t start,
                             int64_t length);

/// Replaces the two dimensions `dims` by their diagonal, called `name`, at the
/// end.
RuleOr<Signature> diagonalRule(ArrayRef<Dims> operands, ArrayRef<DimRef> dims,
                               int64_t offset, StringAttr name);

/// Joins the operands along the one dimension in `over`, which any of them may
/// name.
RuleOr<Signature> catRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over);

/// Asks about `dim`; the one result is not a tensor.
RuleOr<Signature> queryRule(ArrayRef<Dims> operands, DimRef dim);

//===----------------------------------------------------------------------===//
// Reductions and scans
//===----------------------------------------------------------------------===//

/// The dimensions `over`, by default all, leave the result. With `keepDim` they
/// stay, at size 1 and under the same name.
RuleOr<Signature> reductionRule(ArrayRef<Dims> operands,
                                std::optional<ArrayRef<DimRef>> over,
                                bool keepDim);

/// A reduction that picks an element, and so needs one. All `numResults`
/// results have the same dimensions.
RuleOr<Signature> extremumRule(ArrayRef<Dims> operands,
                               std::optional<ArrayRef<DimRef>> over,
                               bool keepDim, unsigned numResults);

/// As `extremumRule`, for the `k`th element in order, counted from 1.
RuleOr<Signature> orderRule(ArrayRef<Dims> operands,
                            std::optional<ArrayRef<DimRef>> over, bool keepDim,
                            int64_t k, unsigned numResults);

/// Keeps all dimensions, and needs those in `over` whole.
RuleOr<Signature> normalizationRule(ArrayRef<Dims> operands,
                                    ArrayRef<DimRef> over);

/// As `normalizationRule`, over exactly one dimension.
RuleOr<Signature> scanRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over,
                           unsigned numResults = 1);

//===----------------------------------------------------------------------===//
// Masks and windows
//===----------------------------------------------------------------------===//

/// `pointwiseRule` for an input, a mask of no greater rank, and a scalar.
RuleOr<Signature> maskedFillRule(ArrayRef<Dims> operands);

/// Unifies as `pointwiseRule`, then gives one unnamed, counted dimension.
RuleOr<Signature> maskedSelectRule(ArrayRef<Dims> operands);

/// Keeps all dimensions of operand 0. Operand 1 lists positions along the one
/// in `over`, and operand 2 is a scalar.
RuleOr<Signature> indexFillRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over);

/// The taps and the `Slide` of each of some dimensions. The stride is by
/// default the window.
struct SlidingClauses {
  ArrayRef<int64_t> window;
  std::optional<ArrayRef<int64_t>> stride, padding, dilation;
  bool ceil = false;
};

/// Reduces each window of the dimensions `over`, which keep their names.
RuleOr<Signature> poolingRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over,
                              const SlidingClauses &clauses,
                              unsigned numResults);

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

/// A dimension of each operand of a product. Without `rhs`, the right operand's
/// is the one that the same reference means.
struct DimPair {
  DimRef lhs;
  std::optional<DimRef> rhs;
};

/// NumPy's `matmul`. The summed dimensions are tied loosely.
RuleOr<Signature> matmulRule(ArrayRef<Dims> operands);

/// The `matmul` of operands 1 and 2, to which operand 0 is stretched and added.
RuleOr<Signature> addmmRule(ArrayRef<Dims> operands);

/// Combines each row of operand 0 with each row of operand 1.
RuleOr<Signature> cdistRule(ArrayRef<Dims> operands);

/// Sums over the pairs `over`, whose names may differ, with the pairs `batch`
/// in step. The result has the left operand's remaining dimensions, then the
/// right one's.
RuleOr<Signature> tensordotRule(ArrayRef<Dims> operands, ArrayRef<DimPair> over,
                                ArrayRef<DimPair> batch);

/// `tensordotRule` on fully named operands, where the remaining dimensions that
/// share a name are the batch.
RuleOr<Signature> contractRule(ArrayRef<Dims> operands, ArrayRef<DimPair> over);

//===----------------------------------------------------------------------===//
// What holds for every rule
//===----------------------------------------------------------------------===//

/// The dimensions of a result whose type has `written`. The type may leave out
/// or add names and static sizes, but not contradict the signature's.
RuleOr<Dims> resolveResult(const Signature &signature, unsigned result,
                           const Dims &written);

/// The first loose tie between different names, as a warning.
std::optional<RuleError> findLooseMismatch(const Signature &signature,
                                           ArrayRef<Dims> operands);

/// The first tie or expectation between a name and an unnamed dimension that
/// does not have the static size 1 and whose operand is not `exempt`.
std::optional<RuleError> findUnnamedMatch(const Signature &signature,
                                          ArrayRef<Dims> operands,
                                          function_ref<bool(unsigned)> exempt);

} // namespace mlir::named

#endif // NAMED_RULES_RULES_H
