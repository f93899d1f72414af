// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of ops that slide a window along some dimensions.

#include "SignatureBuilder.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;
using llvm::formatv;

/// Keeps all arithmetic on windows within 64 bits.
constexpr int64_t kMaxParameter = std::numeric_limits<int32_t>::max();

static std::optional<RuleError> checkClauses(const SlidingClauses &clauses,
                                             size_t count) {
  if (count == 0)
    return Malformed{"slides over at least one dimension"};
  using List = std::optional<ArrayRef<int64_t>>;
  const std::tuple<StringRef, List, int64_t> lists[] = {
      {"window", clauses.window, 1},
      {"stride", clauses.stride, 1},
      {"padding", clauses.padding, 0},
      {"dilation", clauses.dilation, 1}};
  for (auto [name, list, least] : lists) {
    if (!list)
      continue;
    if (list->size() != count)
      return Malformed{formatv("needs one '{0}' for each dimension, which is "
                               "{1}, but has {2}",
                               name, count, list->size())};
    for (int64_t value : *list)
      if (value < least || value > kMaxParameter)
        return Malformed{formatv("needs a '{0}' from {1} to {2}, but has {3}",
                                 name, least, kMaxParameter, value)};
  }
  return std::nullopt;
}

static Slide getSlide(const SlidingClauses &clauses, size_t entry) {
  return {clauses.stride.value_or(clauses.window)[entry],
          clauses.dilation ? (*clauses.dilation)[entry] : 1,
          clauses.padding ? (*clauses.padding)[entry] : 0, clauses.ceil};
}

/// Gives `dim` its two axes, and returns the result dimension of the windows.
static ResultDim slideOver(SignatureBuilder &builder, OperandDim dim,
                           const Slide &slide, int64_t taps) {
  int64_t count = builder.get(dim).size;
  if (ShapedType::isStatic(count)) {
    int64_t margin = slide.getMargin(taps),
            least = std::max<int64_t>(margin, 1);
    if (count < least)
      builder.fail(
          BadSize{dim, formatv("the window needs {0} or more", least)});
    else if (llvm::SubOverflow(count, margin - 1, count))
      builder.fail(BadSize{dim, "that overflows with the padding"});
    else
      count = (count - 1) / slide.stride + 1;
  }
  unsigned axis = builder.addAxis(AxisKind::Parallel, {count});
  builder.addAxis(AxisKind::Reduced, {taps});
  builder.setIndex(dim, {Index::Sliding, axis, 2,
                         unsigned(builder.signature.slides.size())});
  builder.signature.slides.push_back(slide);
  return builder.inherit(Index::plain(axis), dim);
}

RuleOr<Signature> named::poolingRule(ArrayRef<Dims> operands,
                                     ArrayRef<DimRef> over,
                                     const SlidingClauses &clauses,
                                     unsigned numResults) {
  if (std::optional<RuleError> error = checkClauses(clauses, over.size()))
    return std::move(*error);
  SignatureBuilder builder(operands, 1);
  // For each dimension, its place in the clauses.
  SmallVector<std::optional<size_t>> entries(builder.rank());
  for (auto [entry, ref] : llvm::enumerate(over)) {
    int64_t padding = getSlide(clauses, entry).padding;
    if (padding > clauses.window[entry] / 2)
      return Malformed{formatv("needs a 'padding' of at most half the window "
                               "{0}, but has {1}",
                               clauses.window[entry], padding)};
    std::optional<unsigned> dim = builder.find(0, ref);
    if (dim && std::exchange(entries[*dim], entry))
      builder.fail(RepeatedDim{{0, *dim}});
  }
  for (unsigned dim : llvm::seq(builder.rank())) {
    std::optional<size_t> entry = entries[dim];
    builder.append(entry
                       ? slideOver(builder, {0, dim}, getSlide(clauses, *entry),
                                   clauses.window[*entry])
                       : builder.pass({0, dim}));
  }
  return builder.finish(numResults);
}
