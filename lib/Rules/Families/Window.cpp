// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Rules/Families/Window.h"

#include "named/Rules/SignatureBuilder.h"
#include "named/Rules/Wording.h"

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

/// Checks that the lists of `clauses` have `count` entries, each in its range.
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
  for (auto [name, list, least] : lists)
    if (list)
      if (std::optional<RuleError> error = checkList(name, *list, count, least))
        return error;
  return std::nullopt;
}

static Slide getSlide(const SlidingClauses &clauses, size_t entry) {
  return {clauses.stride.value_or(clauses.window)[entry],
          clauses.dilation ? (*clauses.dilation)[entry] : 1,
          clauses.padding ? (*clauses.padding)[entry] : 0, clauses.ceil};
}

/// For each dimension of operand 0, its position in `listed`.
static SmallVector<std::optional<size_t>> findEntries(SignatureBuilder &builder,
                                                      ArrayRef<DimRef> listed) {
  SmallVector<std::optional<size_t>> entries(builder.rank());
  for (auto [entry, ref] : llvm::enumerate(listed)) {
    std::optional<unsigned> dim = builder.find(0, ref);
    if (dim && std::exchange(entries[*dim], entry))
      builder.fail(RepeatedDim{{0, *dim}});
  }
  return entries;
}

/// Gives `dim` its two axes, and returns the result dimension of the windows.
static ResultDim slideOver(SignatureBuilder &builder, OperandDim dim,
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

//===----------------------------------------------------------------------===//
// Pooling and padding
//===----------------------------------------------------------------------===//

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

//===----------------------------------------------------------------------===//
// Convolution
//===----------------------------------------------------------------------===//

constexpr unsigned kWeight = 1, kBias = 2;

namespace {
class Convolution {
public:
  Convolution(ArrayRef<Dims> operands, const ConvolutionClauses &clauses)
      : operands(operands), clauses(clauses),
        builder(operands, operands.size()) {}

  RuleOr<Signature> apply(const SlidingClauses &sliding);

private:
  DimPair findChannel();
  bool findPartners();
  ResultDim slide(OperandDim dim, OperandDim taps, Slide how);
  ResultDim mixChannels(OperandDim channel, OperandDim inputs);
  Index splitIntoGroups(ArrayRef<OperandDim> column, AxisKind kind);

  ArrayRef<Dims> operands;
  const ConvolutionClauses &clauses;
  SignatureBuilder builder;
  /// The channel, then the dimensions that the weight slides along.
  SmallVector<DimPair> listed;
  /// The weight's dimension for each of `listed`, and its remaining one.
  SmallVector<unsigned> partners;
  unsigned outputs = 0;
  /// Whether a name for an unnamed dimension could yet lead to another partner.
  bool isUndecided = false;
};
} // namespace

/// The default channel goes by its name, unless `over` has only positions.
DimPair Convolution::findChannel() {
  if (!clauses.channel.empty())
    return clauses.channel.front();
  SmallVector<std::optional<size_t>> entries = findEntries(
      builder, llvm::map_to_vector(clauses.over, std::mem_fn(&DimPair::lhs)));
  unsigned dim = builder.rank() - 1;
  while (entries[dim])
    --dim;
  if (llvm::none_of(clauses.over, [](const DimPair &pair) {
        return pair.lhs.name || pair.rhs;
      }))
    return {{nullptr, dim}, std::nullopt};
  StringAttr name = builder.get({0, dim}).name;
  isUndecided = !name && clauses.groups == 1;
  return {{name, dim}, std::nullopt};
}

/// A partner is written, or has the same name. Unless that finds them all, the
/// weight is `[out, in, taps...]`, and those that were found must agree.
bool Convolution::findPartners() {
  const Dims &weight = operands[kWeight];
  SmallVector<std::optional<unsigned>> found;
  for (const DimPair &pair : listed) {
    // With groups, the weight has only a part of the channel.
    bool mayShareName =
        pair.lhs.name && (!found.empty() || clauses.groups == 1);
    if (pair.rhs)
      found.push_back(builder.find(kWeight, *pair.rhs));
    else
      found.push_back(mayShareName ? weight.find(pair.lhs.name) : std::nullopt);
    if (!found.back() && pair.rhs)
      return false;
    if (!found.back() && mayShareName && weight.firstUnnamed())
      isUndecided = true;
  }

  bool areAllFound = !llvm::is_contained(found, std::nullopt);
  for (auto [entry, partner] : llvm::enumerate(found)) {
    unsigned dim = partner.value_or(entry + 1);
    if (!areAllFound && dim != entry + 1) {
      builder.fail(Malformed{formatv(
          "cannot tell which dimension of the weight {0} is which, since it is "
          "not [out, in, taps...]; pair each of 'over' and 'channel' with its "
          "dimension of the weight",
          term::names(weight))});
      return false;
    }
    if (llvm::is_contained(partners, dim)) {
      builder.fail(RepeatedDim{{kWeight, dim}});
      return false;
    }
    partners.push_back(dim);
  }
  while (llvm::is_contained(partners, outputs))
    ++outputs;
  return true;
}

ResultDim Convolution::slide(OperandDim dim, OperandDim taps, Slide how) {
  int64_t count = builder.get(taps).size;
  if (count == 0 || count > kMaxWindowParameter) {
    builder.fail(BadSize{
        taps, formatv("a window has 1 to {0} points", kMaxWindowParameter)});
    count = 1;
  }
  if (clauses.same)
    how.padding = kSamePadding;
  ResultDim windows = slideOver(builder, dim, how, count);
  builder.setIndex(taps, Index::plain(windows.index.axis + 1));
  builder.signature.axes.back().needsElement = true;
  return windows;
}

/// Makes the dimensions in `column` the product of the groups and a new axis.
Index Convolution::splitIntoGroups(ArrayRef<OperandDim> column, AxisKind kind) {
  Index index{Index::Product,
              builder.addAxis(AxisKind::Whole, {clauses.groups}), 2};
  builder.addAxis(kind, {});
  std::optional<OperandDim> sizeSource;
  for (OperandDim dim : column) {
    builder.setIndex(dim, index);
    int64_t size = builder.get(dim).size;
    if (ShapedType::isDynamic(size))
      continue;
    if (sizeSource && builder.get(*sizeSource).size != size)
      builder.fail(SizeMismatch{*sizeSource, dim});
    if (size % clauses.groups != 0)
      builder.fail(BadSize{
          dim, formatv("it must divide into {0} groups", clauses.groups)});
    builder.signature.axes.back().size.value = size / clauses.groups;
    sizeSource = dim;
  }
  return index;
}

ResultDim Convolution::mixChannels(OperandDim channel, OperandDim inputs) {
  if (clauses.groups == 1 && !listed.front().rhs)
    builder.match({channel, inputs});
  SmallVector<OperandDim, 2> column{{kWeight, outputs}};
  if (operands.size() > kBias)
    column.push_back({kBias, 0});
  if (clauses.groups == 1) {
    builder.shareAxis({channel, inputs}, AxisKind::Reduced);
    return builder.unify(column);
  }

  OperandDim leader = builder.match(column);
  unsigned within = splitIntoGroups(channel, AxisKind::Reduced).axis + 1;
  builder.setIndex(inputs, Index::plain(within));
  if (int64_t given = builder.get(inputs).size; ShapedType::isStatic(given)) {
    int64_t size =
        std::exchange(builder.signature.axes[within].size.value, given);
    StringAttr name = builder.get(inputs).name;
    if (ShapedType::isStatic(size) && size != given)
      builder.fail(
          BadSize{channel, formatv("the weight takes {0} groups of {1}{2}",
                                   clauses.groups, given,
                                   name ? " along '" + name.str() + "'" : "")});
    if (!multiplySizes({given, clauses.groups}))
      builder.fail(BadSize{inputs, "that overflows with the groups"});
  }
  return builder.inherit(splitIntoGroups(column, AxisKind::Parallel), leader);
}

RuleOr<Signature> Convolution::apply(const SlidingClauses &sliding) {
  listed.push_back(findChannel());
  llvm::append_range(listed, clauses.over);
  SmallVector<std::optional<size_t>> entries = findEntries(
      builder, llvm::map_to_vector(listed, std::mem_fn(&DimPair::lhs)));
  if (findPartners()) {
    for (unsigned dim : llvm::seq(builder.rank())) {
      std::optional<size_t> entry = entries[dim];
      if (!entry)
        builder.append(builder.pass({0, dim}));
      else if (*entry == 0)
        builder.append(mixChannels({0, dim}, {kWeight, partners.front()}));
      else
        builder.append(slide({0, dim}, {kWeight, partners[*entry]},
                             getSlide(sliding, *entry - 1)));
    }
  }
  builder.signature.provisional = isUndecided;
  RuleOr<Signature> signature = builder.finish();
  if (signature)
    return signature;
  // The sizes may suit another layout, which more names would show.
  RuleError error = signature.getError();
  error.provisional = isUndecided;
  return error;
}

RuleOr<Signature> named::convolutionRule(ArrayRef<Dims> operands,
                                         const ConvolutionClauses &clauses) {
  size_t count = clauses.over.size();
  SmallVector<int64_t> ones(count, 1);
  SlidingClauses sliding{ones, clauses.stride, clauses.padding,
                         clauses.dilation};
  if (std::optional<RuleError> error = checkClauses(sliding, count))
    return std::move(*error);
  if (clauses.channel.size() > 1)
    return Malformed{"takes only one dimension in 'channel'"};
  if (clauses.groups < 1 || clauses.groups > kMaxWindowParameter)
    return Malformed{formatv("needs from 1 to {0} 'groups', but has {1}",
                             kMaxWindowParameter, clauses.groups)};
  if (clauses.same &&
      (clauses.padding || clauses.stride.value_or(ones) != ArrayRef(ones)))
    return Malformed{"takes 'same' only with a stride of 1 and no 'padding'"};
  if (operands.front().size() <= count)
    return BadRank{0, formatv("the input needs rank {0} or more", count + 1)};
  if (operands[kWeight].size() != count + 2)
    return BadRank{kWeight, formatv("the weight needs rank {0}", count + 2)};
  if (operands.size() > kBias && operands[kBias].size() != 1)
    return BadRank{kBias, "the bias needs rank 1"};
  return Convolution(operands, clauses).apply(sliding);
}
