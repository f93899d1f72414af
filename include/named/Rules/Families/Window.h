// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of pooling, padding and convolution.

#ifndef NAMED_RULES_FAMILIES_WINDOW_H
#define NAMED_RULES_FAMILIES_WINDOW_H

#include "named/Rules/Families/Contraction.h"

namespace mlir::named {

/// The greatest window, stride, dilation or padding. It keeps all arithmetic on
/// them within 64 bits.
constexpr int64_t kMaxWindowParameter = std::numeric_limits<int32_t>::max();

/// As `Slide::padding`: there is a window for each point of the dimension. Half
/// of the other points that it spans, rounded down, lie before that point.
constexpr int64_t kSamePadding = ShapedType::kDynamic;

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

/// Gives the dimensions `over`, which keep their names, the new `sizes`.
RuleOr<Signature> adaptivePoolingRule(ArrayRef<Dims> operands,
                                      ArrayRef<DimRef> over,
                                      ArrayRef<int64_t> sizes);

/// Operand 1 has the dimensions of operand 0 that are in neither list, then one
/// to replace each in `over`, and last the coordinates along those.
RuleOr<Signature> gridSampleRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over,
                                 ArrayRef<DimRef> channel);

/// Takes `[..., channels * taps, windows]` to `[..., channels, sizes...]`,
/// whose new dimensions have `names`. The stride is by default 1.
RuleOr<Signature> foldRule(ArrayRef<Dims> operands, ArrayRef<int64_t> sizes,
                           SlidingClauses clauses,
                           std::optional<ArrayRef<StringAttr>> names);

/// Lengthens the dimensions `over` at both ends, or shortens them by negative
/// amounts. Operand 1 is a scalar.
RuleOr<Signature> padRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over,
                          ArrayRef<int64_t> before, ArrayRef<int64_t> after);

/// As `padRule`, with points of the dimension itself, which `mode` chooses.
RuleOr<Signature> padEdgesRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over,
                               ArrayRef<int64_t> before,
                               ArrayRef<int64_t> after, StringRef mode);

struct ConvolutionClauses {
  /// Dimensions of the input, each perhaps with its partner in the weight. An
  /// empty `channel` stands for the last dimension that is not in `over`.
  ArrayRef<DimPair> over, channel;
  std::optional<ArrayRef<int64_t>> stride, padding, dilation;
  bool same = false;
  int64_t groups = 1;
};

/// Slides operand 1, the weight, along the dimensions `over` of operand 0, and
/// sums over the channel. That takes the name of the weight's remaining
/// dimension, which any operand 2 matches. The number of taps may be dynamic.
///
/// With several groups, each of the two channels is the product of a whole axis
/// for the group and one for the channel within it.
RuleOr<Signature> convolutionRule(ArrayRef<Dims> operands,
                                  const ConvolutionClauses &clauses);

/// Spreads the dimensions `over` of operand 0 by the weight `[in, out,
/// taps...]`, and sums over the channel. `clauses` has no window.
RuleOr<Signature>
transposedConvolutionRule(ArrayRef<Dims> operands, ArrayRef<DimRef> channel,
                          ArrayRef<DimRef> over, SlidingClauses clauses,
                          std::optional<ArrayRef<int64_t>> outputPadding,
                          int64_t groups);

} // namespace mlir::named

#endif // NAMED_RULES_FAMILIES_WINDOW_H
