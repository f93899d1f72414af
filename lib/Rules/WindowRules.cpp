// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of pooling and padding.

#include "Sliding.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;
using llvm::formatv;

/// Checks that `list` has `count` entries of `least` or more.
static std::optional<RuleError> checkList(StringRef name,
                                          ArrayRef<int64_t> list, size_t count,
                                          int64_t least,
                                          bool mayBeDynamic = false) {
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

SmallVector<std::optional<size_t>> named::findEntries(SignatureBuilder &builder,
                                                      ArrayRef<DimRef> listed) {
  SmallVector<std::optional<size_t>> entries(builder.rank());
  for (auto [entry, ref] : llvm::enumerate(listed)) {
    std::optional<unsigned> dim = builder.find(0, ref);
    if (dim && std::exchange(entries[*dim], entry))
      builder.fail(RepeatedDim{{0, *dim}});
  }
  return entries;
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

RuleOr<Signature> named::poolingRule(ArrayRef<Dims> operands,
                                     ArrayRef<DimRef> over,
                                     const SlidingClauses &clauses,
                                     unsigned numResults) {
  if (std::optional<RuleError> error = checkClauses(clauses, over.size()))
    return std::move(*error);
  for (auto [entry, taps] : llvm::enumerate(clauses.window))
    if (int64_t padding = getSlide(clauses, entry).padding; padding > taps / 2)
      return Malformed{formatv("needs a 'padding' of at most half the window "
                               "{0}, but has {1}",
                               taps, padding)};
  SignatureBuilder builder(operands, 1);
  SmallVector<std::optional<size_t>> entries = findEntries(builder, over);
  for (unsigned dim : llvm::seq(builder.rank())) {
    std::optional<size_t> entry = entries[dim];
    builder.append(entry
                       ? slideOver(builder, {0, dim}, getSlide(clauses, *entry),
                                   clauses.window[*entry])
                       : builder.pass({0, dim}));
  }
  return builder.finish(numResults);
}

static SmallVector<Extent> takeExtents(SignatureBuilder &builder,
                                       ArrayRef<int64_t> values) {
  SmallVector<Extent> extents;
  for (int64_t value : values)
    extents.push_back(builder.takeExtent(value));
  return extents;
}

RuleOr<Signature> named::adaptivePoolingRule(ArrayRef<Dims> operands,
                                             ArrayRef<DimRef> over,
                                             ArrayRef<int64_t> sizes) {
  if (auto error =
          checkList("size", sizes, over.size(), 0, /*mayBeDynamic=*/true))
    return std::move(*error);
  SignatureBuilder builder(operands, 1);
  SmallVector<Extent> extents = takeExtents(builder, sizes);
  SmallVector<std::optional<size_t>> entries = findEntries(builder, over);
  for (unsigned dim : llvm::seq(builder.rank())) {
    std::optional<size_t> entry = entries[dim];
    builder.append(
        builder.pass({0, dim}, entry ? AxisKind::Whole : AxisKind::Parallel));
    if (!entry)
      continue;
    if (builder.get({0, dim}).size == 0)
      builder.fail(BadSize{{0, dim}, "a mean needs an element"});
    builder.signature.axes.back().needsElement = true;
    builder.result().back().index =
        Index::plain(builder.addAxis(AxisKind::Whole, extents[*entry]));
  }
  return builder.finish();
}

/// Gives `dim` an axis for the points that stay, between two for the new ones.
static ResultDim padDim(SignatureBuilder &builder, OperandDim dim,
                        Extent before, Extent after) {
  // PyTorch's lists reach an earlier dimension only through zeros.
  if (before.value == 0 && after.value == 0)
    return builder.pass(dim);
  auto takeCut = [](Extent &amount) -> int64_t {
    bool cuts = !amount.operand && amount.value < 0;
    return cuts ? -std::exchange(amount.value, 0) : 0;
  };
  int64_t front = takeCut(before), back = takeCut(after);
  unsigned first = builder.addAxis(AxisKind::Parallel, before);
  if (front + back == 0) {
    builder.pass(dim);
  } else {
    int64_t kept = builder.get(dim).size;
    if (ShapedType::isStatic(kept)) {
      if (kept < front + back)
        builder.fail(BadSize{dim, formatv("the op cuts {0}", front + back)});
      kept -= front + back;
    }
    Window window{{front}};
    if (back != 0)
      window.stop = {-back};
    builder.setIndex(dim, {Index::Windowed,
                           builder.addAxis(AxisKind::Parallel, {kept}), 1,
                           builder.addWindow(window)});
  }
  builder.addAxis(AxisKind::Parallel, after);
  return builder.inherit({Index::Concat, first, 3}, dim);
}

RuleOr<Signature> named::padRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over,
                                 ArrayRef<int64_t> before,
                                 ArrayRef<int64_t> after) {
  for (auto [name, list] :
       {std::pair<StringRef, ArrayRef<int64_t>>("before", before),
        {"after", after}})
    if (auto error = checkList(name, list, over.size(), -kMaxWindowParameter,
                               /*mayBeDynamic=*/true))
      return std::move(*error);
  if (!operands[1].empty())
    return BadRank{1, "the value must have rank 0"};
  SignatureBuilder builder(operands, 2);
  SmallVector<Extent> fronts = takeExtents(builder, before);
  SmallVector<Extent> backs = takeExtents(builder, after);
  SmallVector<std::optional<size_t>> entries = findEntries(builder, over);
  for (unsigned dim : llvm::seq(builder.rank())) {
    std::optional<size_t> entry = entries[dim];
    builder.append(
        entry ? padDim(builder, {0, dim}, fronts[*entry], backs[*entry])
              : builder.pass({0, dim}));
  }
  return builder.finish();
}
