// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of convolution and of its transpose.

#include "named/Rules/Families/Window.h"

#include "Families/Sliding.h"
#include "named/Rules/Wording.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;
using llvm::formatv;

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
  SmallVector<std::optional<size_t>> entries = builder.findEntries(
      llvm::map_to_vector(clauses.over, std::mem_fn(&DimPair::lhs)));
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
    builder.requireGroups(dim, clauses.groups);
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
  SmallVector<std::optional<size_t>> entries = builder.findEntries(
      llvm::map_to_vector(listed, std::mem_fn(&DimPair::lhs)));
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

/// Checks the groups and the ranks of a convolution over `count` dimensions.
static std::optional<RuleError> checkConvolution(ArrayRef<Dims> operands,
                                                 size_t count, int64_t groups) {
  if (groups < 1 || groups > kMaxWindowParameter)
    return Malformed{formatv("needs from 1 to {0} 'groups', but has {1}",
                             kMaxWindowParameter, groups)};
  if (operands.front().size() <= count)
    return BadRank{0, formatv("the input needs rank {0} or more", count + 1)};
  if (operands[kWeight].size() != count + 2)
    return BadRank{kWeight, formatv("the weight needs rank {0}", count + 2)};
  if (operands.size() > kBias && operands[kBias].size() != 1)
    return BadRank{kBias, "the bias needs rank 1"};
  return std::nullopt;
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
  if (clauses.same &&
      (clauses.padding || clauses.stride.value_or(ones) != ArrayRef(ones)))
    return Malformed{"takes 'same' only with a stride of 1 and no 'padding'"};
  if (auto error = checkConvolution(operands, count, clauses.groups))
    return std::move(*error);
  return Convolution(operands, clauses).apply(sliding);
}

/// The size of a transposed convolution's `dim`, which has `taps`.
static int64_t spreadOut(SignatureBuilder &builder, OperandDim dim,
                         OperandDim taps, const Slide &slide, int64_t extra) {
  if (extra >= std::max(slide.stride, slide.dilation))
    builder.fail(Malformed{
        "needs an 'output_padding' below the stride or the dilation"});
  for (OperandDim own : {dim, taps}) {
    int64_t size = builder.get(own).size;
    if (size != 0 && size <= kMaxWindowParameter)
      continue;
    builder.fail(BadSize{
        own, formatv("the op needs 1 to {0} points", kMaxWindowParameter)});
    return ShapedType::kDynamic;
  }
  if (builder.get(dim).isDynamic() || builder.get(taps).isDynamic())
    return ShapedType::kDynamic;
  int64_t size = (builder.get(dim).size - 1) * slide.stride +
                 slide.getMargin(builder.get(taps).size) + extra;
  if (size < 1)
    builder.fail(BadSize{dim, "the padding leaves no point"});
  return std::max<int64_t>(size, 1);
}

/// Sums over `channel`, and returns the result's.
static ResultDim mixTransposed(SignatureBuilder &builder, OperandDim channel,
                               int64_t groups) {
  builder.unify({channel, {kWeight, 0}},
                groups == 1 ? AxisKind::Reduced : AxisKind::Whole);
  OperandDim outputs{kWeight, 1}, bias{kBias, 0};
  bool hasBias = builder.signature.operands.size() > kBias;
  if (groups == 1)
    return hasBias ? builder.unify({outputs, bias}) : builder.pass(outputs);

  builder.pass(outputs, AxisKind::Whole);
  builder.requireGroups(channel, groups);
  std::optional<int64_t> size =
      multiplySizes({builder.get(outputs).size, groups});
  if (!size)
    builder.fail(BadSize{outputs, "that overflows with the groups"});
  if (!hasBias)
    return {Index::plain(builder.addAxis(AxisKind::Whole, {size.value_or(0)}))};
  if (size && ShapedType::isStatic(*size) && !builder.get(bias).isDynamic() &&
      builder.get(bias).size != *size)
    builder.fail(BadSize{bias, formatv("the weight gives {0}", *size)});
  return builder.pass(bias, AxisKind::Whole);
}

RuleOr<Signature> named::transposedConvolutionRule(
    ArrayRef<Dims> operands, ArrayRef<DimRef> channel, ArrayRef<DimRef> over,
    SlidingClauses clauses, std::optional<ArrayRef<int64_t>> outputPadding,
    int64_t groups) {
  SmallVector<int64_t> ones(over.size(), 1), zeros(over.size(), 0);
  clauses.window = ones;
  ArrayRef<int64_t> extras = outputPadding.value_or(zeros);
  for (const std::optional<RuleError> &error :
       {checkClauses(clauses, over.size()),
        checkList("output_padding", extras, over.size(), 0),
        checkConvolution(operands, over.size(), groups)})
    if (error)
      return *error;
  if (channel.size() != 1)
    return Malformed{"needs exactly one dimension in 'channel'"};

  SignatureBuilder builder(operands, operands.size());
  auto listed = llvm::to_vector(llvm::concat<const DimRef>(over, channel));
  for (auto [position, entry] : llvm::enumerate(builder.findEntries(listed))) {
    OperandDim dim{0, unsigned(position)};
    if (!entry || entry == over.size()) {
      builder.append(entry ? mixTransposed(builder, dim, groups)
                           : builder.pass(dim));
      continue;
    }
    OperandDim taps{kWeight, unsigned(*entry) + 2};
    for (OperandDim own : {dim, taps}) {
      builder.pass(own, AxisKind::Whole);
      builder.signature.axes.back().needsElement = true;
    }
    if (StringAttr name = builder.get(dim).name;
        name && operands[kWeight].find(name).value_or(taps.dim) != taps.dim)
      builder.fail(Malformed{formatv(
          "needs the weight as [in, out, taps...], but {0} has '{1}' elsewhere",
          term::names(operands[kWeight]), name.strref())});
    int64_t size = spreadOut(builder, dim, taps, getSlide(clauses, *entry),
                             extras[*entry]);
    builder.append(builder.inherit(
        Index::plain(builder.addAxis(AxisKind::Whole, {size})), dim));
  }
  return builder.finish();
}
