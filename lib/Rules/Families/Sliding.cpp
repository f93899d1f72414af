// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Families/Sliding.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;
using llvm::formatv;

std::optional<RuleError> named::checkList(StringRef name,
                                          ArrayRef<int64_t> list, size_t count,
                                          int64_t least, bool mayBeDynamic) {
  if (list.size() != count)
    return Malformed{formatv("needs one '{0}' for each dimension, which is "
                             "{1}, but has {2}",
                             name, count, list.size())};
  for (int64_t value : list)
    if ((value < least || value > kMaxWindowParameter) &&
        !(mayBeDynamic && ShapedType::isDynamic(value)))
      return Malformed{formatv("needs a '{0}' from {1} to {2}, but has {3}",
                               name, least, kMaxWindowParameter, value)};
  return std::nullopt;
}

std::optional<RuleError> named::checkClauses(const SlidingClauses &clauses,
                                             size_t count) {
  if (count == 0)
    return Malformed{"slides over at least one dimension"};
  using List = std::optional<ArrayRef<int64_t>>;
  const std::tuple<StringRef, List, int64_t> lists[] = {
      {"window", clauses.window, 1},
      {"stride", clauses.stride, 1},
      {"padding", clauses.padding, 0},
      {"dilation", clauses.dilation, 1}};
  for (auto [name, list, least] : lists)
    if (list)
      if (std::optional<RuleError> error = checkList(name, *list, count, least))
        return error;
  return std::nullopt;
}

Slide named::getSlide(const SlidingClauses &clauses, size_t entry) {
  return {clauses.stride.value_or(clauses.window)[entry],
          clauses.dilation ? (*clauses.dilation)[entry] : 1,
          clauses.padding ? (*clauses.padding)[entry] : 0, clauses.ceil};
}

ResultDim named::slideOver(SignatureBuilder &builder, OperandDim dim,
                           const Slide &slide, int64_t taps) {
  int64_t count = builder.get(dim).size;
  bool isSame = slide.padding == kSamePadding;
  if (!isSame && ShapedType::isDynamic(taps))
    count = ShapedType::kDynamic;
  if (ShapedType::isStatic(count)) {
    int64_t margin = isSame ? 1 : slide.getMargin(taps),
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
