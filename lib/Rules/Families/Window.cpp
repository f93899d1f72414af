// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Families/Window.h"

#include "Families/Sliding.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;
using llvm::formatv;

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
  SmallVector<std::optional<size_t>> entries = builder.findEntries(over);
  for (unsigned dim : llvm::seq(builder.rank())) {
    std::optional<size_t> entry = entries[dim];
    builder.append(entry
                       ? slideOver(builder, {0, dim}, getSlide(clauses, *entry),
                                   clauses.window[*entry])
                       : builder.pass({0, dim}));
  }
  return builder.finish(numResults);
}

RuleOr<Signature> named::adaptivePoolingRule(ArrayRef<Dims> operands,
                                             ArrayRef<DimRef> over,
                                             ArrayRef<int64_t> sizes) {
  if (auto error =
          checkList("size", sizes, over.size(), 0, /*mayBeDynamic=*/true))
    return std::move(*error);
  SignatureBuilder builder(operands, 1);
  SmallVector<Extent> extents = builder.takeExtents(sizes);
  SmallVector<std::optional<size_t>> entries = builder.findEntries(over);
  for (unsigned dim : llvm::seq(builder.rank())) {
    std::optional<size_t> entry = entries[dim];
    builder.append(
        builder.pass({0, dim}, entry ? AxisKind::Whole : AxisKind::Parallel));
    if (!entry)
      continue;
    builder.requireElement({0, dim});
    builder.result().back().index =
        Index::plain(builder.addAxis(AxisKind::Whole, extents[*entry]));
  }
  return builder.finish();
}

RuleOr<Signature> named::gridSampleRule(ArrayRef<Dims> operands,
                                        ArrayRef<DimRef> over,
                                        ArrayRef<DimRef> channel) {
  constexpr unsigned kGrid = 1;
  if (over.size() != 2 && over.size() != 3)
    return Malformed{"samples two or three dimensions"};
  SignatureBuilder builder(operands, 2);
  SmallVector<std::optional<size_t>> entries = builder.findEntries(
      llvm::to_vector(llvm::concat<const DimRef>(over, channel)));
  unsigned numBatch = llvm::count(entries, std::nullopt);
  unsigned last = numBatch + over.size();
  if (builder.rank(kGrid) != last + 1) {
    builder.fail(BadRank{
        kGrid, formatv("the grid needs rank {0}: {1} for the batch, {2} for "
                       "its points and 1 for their coordinates",
                       last + 1, numBatch, over.size())});
    return builder.finish();
  }

  unsigned batch = 0;
  for (auto [position, entry] : llvm::enumerate(entries)) {
    OperandDim dim{0, unsigned(position)};
    if (!entry) {
      builder.append(builder.unify({dim, {kGrid, batch++}}));
    } else if (*entry >= over.size()) {
      builder.append(builder.pass(dim));
    } else {
      builder.pass(dim, AxisKind::Whole);
      builder.requireElement(dim);
      builder.append(builder.pass({kGrid, numBatch + unsigned(*entry)}));
    }
  }
  auto count = int64_t(over.size());
  builder.requireSize({kGrid, last}, count,
                      formatv("a point has {0} coordinates", count));
  return builder.finish();
}

RuleOr<Signature> named::foldRule(ArrayRef<Dims> operands,
                                  ArrayRef<int64_t> sizes,
                                  SlidingClauses clauses,
                                  std::optional<ArrayRef<StringAttr>> names) {
  SmallVector<int64_t> ones(sizes.size(), 1);
  clauses.stride = clauses.stride.value_or(ones);
  if (std::optional<RuleError> error = checkClauses(clauses, sizes.size()))
    return std::move(*error);
  if (auto error =
          checkList("size", sizes, sizes.size(), 1, /*mayBeDynamic=*/true))
    return std::move(*error);
  if (names && names->size() != sizes.size() + 1)
    return Malformed{formatv("needs a name for the channels and for each size, "
                             "which is {0}, but has {1}",
                             sizes.size() + 1, names->size())};
  if (operands[0].size() < 2)
    return BadRank{0, "a list of windows needs rank 2 or more"};

  SmallVector<int64_t> counts(sizes);
  for (auto [entry, count] : llvm::enumerate(counts)) {
    if (ShapedType::isDynamic(count))
      continue;
    Slide slide = getSlide(clauses, entry);
    int64_t margin = slide.getMargin(clauses.window[entry]);
    if (count < margin)
      return Malformed{formatv(
          "has the size {0}, but the window needs {1} or more", count, margin)};
    count = (count - margin) / slide.stride + 1;
  }
  std::optional<int64_t> taps = multiplySizes(clauses.window);
  std::optional<int64_t> windows = multiplySizes(counts);
  if (!taps || !windows)
    return Malformed{"has a number of taps or windows that overflows"};

  SignatureBuilder builder(operands, 1);
  OperandDim merged{0, builder.rank() - 2};
  for (unsigned dim : llvm::seq(merged.dim))
    builder.append(builder.pass({0, dim}));
  int64_t channels = builder.get(merged).size;
  if (channels > 0 && channels % *taps != 0)
    builder.fail(BadSize{
        merged, formatv("it must be a multiple of the {0} taps", *taps)});
  unsigned first = builder.addAxis(
      AxisKind::Parallel, {channels > 0 ? channels / *taps : channels});
  builder.addAxis(AxisKind::Whole, {*taps});
  builder.setIndex(merged, {Index::Product, first, 2});
  builder.requireSize({0, merged.dim + 1}, *windows,
                      formatv("the sizes hold {0} windows", *windows));

  builder.append({Index::plain(first)});
  for (Extent size : builder.takeExtents(sizes))
    builder.append({Index::plain(builder.addAxis(AxisKind::Whole, size))});
  if (names)
    for (auto [dim, name] : llvm::zip_equal(
             llvm::drop_begin(builder.result(), merged.dim), *names))
      dim.name = nameOrNull(name);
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

static RuleOr<Signature> padDims(ArrayRef<Dims> operands, unsigned numTensors,
                                 ArrayRef<DimRef> over,
                                 ArrayRef<int64_t> before,
                                 ArrayRef<int64_t> after) {
  for (auto [name, list] :
       {std::pair<StringRef, ArrayRef<int64_t>>("before", before),
        {"after", after}})
    if (auto error = checkList(name, list, over.size(), -kMaxWindowParameter,
                               /*mayBeDynamic=*/true))
      return std::move(*error);
  SignatureBuilder builder(operands, numTensors);
  SmallVector<Extent> fronts = builder.takeExtents(before);
  SmallVector<Extent> backs = builder.takeExtents(after);
  SmallVector<std::optional<size_t>> entries = builder.findEntries(over);
  for (unsigned dim : llvm::seq(builder.rank())) {
    std::optional<size_t> entry = entries[dim];
    builder.append(
        entry ? padDim(builder, {0, dim}, fronts[*entry], backs[*entry])
              : builder.pass({0, dim}));
  }
  return builder.finish();
}

RuleOr<Signature> named::padRule(ArrayRef<Dims> operands, ArrayRef<DimRef> over,
                                 ArrayRef<int64_t> before,
                                 ArrayRef<int64_t> after) {
  if (!operands[1].empty())
    return BadRank{1, "the value must have rank 0"};
  return padDims(operands, 2, over, before, after);
}

RuleOr<Signature> named::padEdgesRule(ArrayRef<Dims> operands,
                                      ArrayRef<DimRef> over,
                                      ArrayRef<int64_t> before,
                                      ArrayRef<int64_t> after, StringRef mode) {
  if (!llvm::is_contained({"reflect", "replicate", "circular"}, mode))
    return Malformed{
        R"(needs the 'mode' "reflect", "replicate" or "circular")"};
  RuleOr<Signature> signature = padDims(operands, 1, over, before, after);
  if (!signature)
    return signature;
  for (auto [ref, front, back] : llvm::zip_equal(over, before, after)) {
    unsigned dim = operands[0].resolve(ref).value_or(0);
    const Index &index = signature->results[0][dim].index;
    if (index.kind != Index::Concat)
      continue;
    for (unsigned axis : llvm::seq(index.axis, index.axis + index.count))
      signature->axes[axis].kind = AxisKind::Whole;
    int64_t least = std::max({front, back, int64_t(0)}) + (mode == "reflect");
    least = mode == "replicate" ? 1 : least;
    // A circle has only the points that are left after the cuts.
    for (int64_t amount : {front, back})
      if (mode == "circular" && amount < 0 && ShapedType::isStatic(amount))
        least -= amount;
    if (!operands[0][dim].isDynamic() && operands[0][dim].size < least)
      return BadSize{{0, dim}, formatv("the padding needs {0} or more", least)};
  }
  return signature;
}
