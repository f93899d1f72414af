// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The rules of ops that reshape, broadcast or slice a tensor.

#include "named/Rules/Families/Shape.h"

#include "named/Rules/SignatureBuilder.h"
#include "named/Rules/Wording.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::errors;
using llvm::formatv;

constexpr int64_t kDynamic = ShapedType::kDynamic;

/// The rule of an op that keeps all of its one tensor but `ref`, for which
/// `replace` appends whatever takes its place.
static RuleOr<Signature>
replaceDim(ArrayRef<Dims> operands, DimRef ref,
           function_ref<void(SignatureBuilder &, OperandDim)> replace) {
  SignatureBuilder builder(operands, 1);
  std::optional<unsigned> replaced = builder.find(0, ref);
  for (unsigned dim : llvm::seq(builder.rank())) {
    if (dim == replaced)
      replace(builder, {0, dim});
    else
      builder.append(builder.pass({0, dim}));
  }
  return builder.finish();
}

/// The first and last of the adjacent dimensions that `refs` lists.
static std::optional<std::pair<unsigned, unsigned>>
findRange(SignatureBuilder &builder, ArrayRef<DimRef> refs) {
  auto isEllipsis = [](DimRef ref) {
    return ref.name && ref.name == kEllipsis;
  };
  bool isRange = refs.size() == 3 && isEllipsis(refs[1]);
  if (refs.empty() || llvm::count_if(refs, isEllipsis) != isRange) {
    builder.fail(
        Malformed{"needs a list of dimensions, or [FIRST, ..., LAST]"});
    return std::nullopt;
  }

  std::optional<std::pair<unsigned, unsigned>> range;
  for (DimRef ref : llvm::make_filter_range(refs, std::not_fn(isEllipsis))) {
    std::optional<unsigned> dim = builder.find(0, ref);
    if (!dim)
      return std::nullopt;
    if (!range) {
      range = {*dim, *dim};
      continue;
    }
    if (!isRange && *dim == range->second)
      builder.fail(RepeatedDim{{0, *dim}});
    if (isRange ? *dim < range->second : *dim != range->second + 1) {
      builder.fail(NotAdjacent{{0, range->second}, {0, *dim}});
      return std::nullopt;
    }
    range->second = *dim;
  }
  return range;
}

RuleOr<Signature> named::flattenRule(ArrayRef<Dims> operands,
                                     ArrayRef<DimRef> dims, StringAttr name) {
  SignatureBuilder builder(operands, 1);
  if (builder.rank() == 0) {
    builder.select(dims);
    builder.append({Index(), nameOrNull(name)});
    return builder.finish();
  }
  std::optional<std::pair<unsigned, unsigned>> range = findRange(builder, dims);
  if (!range)
    return builder.finish();
  auto [first, last] = *range;
  for (unsigned dim : llvm::seq(builder.rank())) {
    ResultDim kept = builder.pass({0, dim});
    if (dim == first)
      builder.append({{Index::Product, kept.index.axis, last - first + 1},
                      nameOrNull(name)});
    else if (dim < first || dim > last)
      builder.append(kept);
  }
  return builder.finish();
}

static std::string printSize(int64_t size) {
  return size == kDynamic ? "?" : std::to_string(size);
}

static std::string printSizes(ArrayRef<int64_t> sizes) {
  return "[" + llvm::join(llvm::map_range(sizes, printSize), ", ") + "]";
}

static bool hasNegativeSize(ArrayRef<int64_t> sizes) {
  return llvm::any_of(
      sizes, [](int64_t size) { return size < -1 && size != kDynamic; });
}

/// Checks the target `sizes` of a reshape, and gives their product.
static RuleOr<int64_t> multiplyParts(ArrayRef<int64_t> sizes) {
  if (hasNegativeSize(sizes) || llvm::count(sizes, -1) > 1)
    return Malformed{"needs sizes of 0 or more, and at most one -1"};
  std::optional<int64_t> known = multiplySizes(sizes);
  if (!known)
    return Malformed{"has sizes whose product overflows"};
  if (llvm::is_contained(sizes, -1) && llvm::is_contained(sizes, 0))
    return Malformed{"cannot infer the size -1 beside a size of 0"};
  return int64_t(*known);
}

/// Appends an unnamed dimension for each of `sizes`, whose `multiplyParts` is
/// `known`. Returns whether they can hold `total` elements.
static bool appendParts(SignatureBuilder &builder, AxisKind kind,
                        ArrayRef<int64_t> sizes, int64_t known, int64_t total) {
  bool isStatic = total != kDynamic && known != kDynamic;
  for (int64_t size : sizes) {
    Extent extent = size == -1 ? Extent{isStatic ? total / known : kDynamic}
                               : builder.takeExtent(size);
    builder.append({Index::plain(builder.addAxis(kind, extent))});
  }
  return !isStatic ||
         (llvm::is_contained(sizes, -1) ? total % known == 0 : total == known);
}

RuleOr<Signature> named::unflattenRule(ArrayRef<Dims> operands, DimRef ref,
                                       ArrayRef<StringAttr> names,
                                       ArrayRef<int64_t> sizes) {
  if (sizes.empty() || names.size() != sizes.size())
    return Malformed{"needs at least one new dimension, and a size for each"};
  RuleOr<int64_t> known = multiplyParts(sizes);
  if (!known)
    return known.getError();

  return replaceDim(
      operands, ref, [&](SignatureBuilder &builder, OperandDim dim) {
        unsigned first = builder.signature.axes.size();
        builder.setIndex(dim, {Index::Product, first, unsigned(sizes.size())});
        if (!appendParts(builder, AxisKind::Parallel, sizes, *known,
                         builder.get(dim).size))
          builder.fail(
              BadSize{dim, "that does not split into " + printSizes(sizes)});
        for (auto [index, name] : llvm::enumerate(names))
          builder.result()[dim.dim + index].name = nameOrNull(name);
      });
}

RuleOr<Signature> named::reshapeRule(ArrayRef<Dims> operands,
                                     ArrayRef<int64_t> sizes) {
  RuleOr<int64_t> known = multiplyParts(sizes);
  if (!known)
    return known.getError();
  SignatureBuilder builder(operands, 1);
  SmallVector<int64_t> have;
  for (unsigned dim : llvm::seq(builder.rank())) {
    if (builder.pass({0, dim}, AxisKind::Whole).name)
      builder.fail(NamedDim{{}, {0, dim}});
    have.push_back(operands[0][dim].size);
  }
  if (!appendParts(builder, AxisKind::Whole, sizes, *known,
                   multiplySizes(have).value_or(kDynamic)))
    builder.fail(Malformed{"cannot give the elements of " + printSizes(have) +
                           " the sizes " + printSizes(sizes)});
  return builder.finish();
}

RuleOr<Signature> named::squeezeRule(ArrayRef<Dims> operands,
                                     std::optional<ArrayRef<DimRef>> dims) {
  SignatureBuilder builder(operands, 1);
  llvm::SmallBitVector selected = builder.select(dims);
  for (unsigned position : llvm::seq(builder.rank())) {
    OperandDim dim{0, position};
    if (selected[position] && builder.get(dim).isDynamic())
      builder.fail(BadSize{dim, "the rank of the result cannot depend on it; " +
                                    term::op("select") +
                                    " drops a dimension of any size"});
    if (!selected[position] || builder.get(dim).size != 1)
      builder.append(builder.pass(dim));
  }
  return builder.finish();
}

RuleOr<Signature> named::expandRule(ArrayRef<Dims> operands,
                                    ArrayRef<int64_t> sizes) {
  SignatureBuilder builder(operands, 1);
  if (sizes.size() < builder.rank())
    return BadRank{0, "the sizes are only " + printSizes(sizes)};
  unsigned added = sizes.size() - builder.rank();
  if (hasNegativeSize(sizes) || llvm::is_contained(sizes.take_front(added), -1))
    return Malformed{"needs sizes of 0 or more, or -1 to keep a dimension"};

  auto addAxis = [&](int64_t size) {
    return Index::plain(
        builder.addAxis(AxisKind::Parallel, builder.takeExtent(size)));
  };
  for (int64_t size : sizes.take_front(added))
    builder.append({addAxis(size)});
  for (unsigned position : llvm::seq(builder.rank())) {
    OperandDim dim{0, position};
    int64_t have = builder.get(dim).size, want = sizes[added + position];
    if (want == -1 || (want == have && have != kDynamic)) {
      builder.append(builder.pass(dim));
      continue;
    }
    if (have != 1 && have != kDynamic && want != kDynamic)
      builder.fail(
          BadSize{dim, "only size 1 broadcasts to " + std::to_string(want)});
    Index index = addAxis(want);
    builder.setIndex(dim, have == 1 ? Index() : index);
    builder.append(builder.inherit(index, dim));
  }
  return builder.finish();
}

RuleOr<Signature> named::expandAsRule(ArrayRef<Dims> operands) {
  SignatureBuilder builder(operands, 2);
  for (unsigned dim : llvm::seq(builder.rank(1)))
    builder.append(builder.pass({1, dim}));
  builder.broadcastOverResult(0);
  return builder.finish();
}

RuleOr<Signature> named::selectRule(ArrayRef<Dims> operands, DimRef ref,
                                    int64_t index) {
  return replaceDim(
      operands, ref, [&](SignatureBuilder &builder, OperandDim dim) {
        int64_t size = builder.get(dim).size;
        if (size == 0)
          builder.fail(BadSize{dim, "the op needs an element to pick",
                               /*isOutOfRange=*/true});
        if (size != kDynamic && index != kDynamic &&
            (index < -size || index >= size))
          builder.fail(BadSize{dim, "the index is " + std::to_string(index),
                               /*isOutOfRange=*/true});
        unsigned window = builder.addWindow({builder.takeExtent(index)});
        builder.setIndex(dim, {Index::Point, 0, 1, window});
      });
}

/// How many points of a dimension of `size` are in `window`.
static int64_t countPoints(const Window &window, int64_t size) {
  if (size == 0 || (size != kDynamic && window.start.value >= size))
    return 0;
  if (size == kDynamic || window.start.operand || window.stop.operand)
    return kDynamic;
  int64_t span = Window::place(window.stop.value, size) -
                 Window::place(window.start.value, size);
  return span <= 0 ? 0 : (span - 1) / window.step + 1;
}

RuleOr<Signature> named::sliceRule(ArrayRef<Dims> operands, DimRef ref,
                                   int64_t start, int64_t stop, int64_t step) {
  if (step < 1)
    return Malformed{"needs a step of 1 or more"};
  return replaceDim(
      operands, ref, [&](SignatureBuilder &builder, OperandDim dim) {
        Window window{builder.takeExtent(start), builder.takeExtent(stop),
                      step};
        unsigned axis = builder.addAxis(
            AxisKind::Whole, {countPoints(window, builder.get(dim).size)});
        builder.setIndex(dim,
                         {Index::Windowed, axis, 1, builder.addWindow(window)});
        builder.append(builder.inherit(Index::plain(axis), dim));
      });
}

RuleOr<Signature> named::narrowRule(ArrayRef<Dims> operands, DimRef ref,
                                    int64_t start, int64_t length) {
  if (length < 0 && length != kDynamic)
    return Malformed{"needs a length of 0 or more"};
  return replaceDim(
      operands, ref, [&](SignatureBuilder &builder, OperandDim dim) {
        int64_t size = builder.get(dim).size;
        if (size != kDynamic && start != kDynamic &&
            (start < -size || start > size))
          builder.fail(BadSize{dim, "the start is " + std::to_string(start),
                               /*isOutOfRange=*/true});
        int64_t first = start == kDynamic ? 0 : start;
        if (size != kDynamic && length > size - Window::place(first, size))
          builder.fail(BadSize{dim, formatv("the op takes {0} from {1} on",
                                            length, printSize(start))});

        Window window{builder.takeExtent(start)};
        window.exact = true;
        unsigned axis =
            builder.addAxis(AxisKind::Whole, builder.takeExtent(length));
        builder.setIndex(dim,
                         {Index::Windowed, axis, 1, builder.addWindow(window)});
        builder.append(builder.inherit(Index::plain(axis), dim));
      });
}

RuleOr<Signature> named::diagonalRule(ArrayRef<Dims> operands,
                                      ArrayRef<DimRef> dims, int64_t offset,
                                      StringAttr name) {
  if (dims.size() != 2)
    return Malformed{"takes the diagonal of exactly two dimensions"};
  if (offset == kDynamic)
    return Malformed{"needs a static offset"};
  SignatureBuilder builder(operands, 1);
  llvm::SmallBitVector selected = builder.select(dims);
  for (unsigned dim : llvm::seq(builder.rank()))
    if (!selected[dim])
      builder.append(builder.pass({0, dim}));

  unsigned axis = builder.signature.axes.size();
  int64_t size = std::numeric_limits<int64_t>::max();
  for (auto [ref, start] :
       {std::pair(dims[0], -offset), std::pair(dims[1], offset)}) {
    std::optional<unsigned> dim = builder.find(0, ref);
    if (!dim)
      return builder.finish();
    Window window{{std::max<int64_t>(start, 0)}};
    builder.setIndex({0, *dim},
                     {Index::Windowed, axis, 1, builder.addWindow(window)});
    // kDynamic is the least integer, so it is the minimum unless a size is 0.
    int64_t count = countPoints(window, operands[0][*dim].size);
    size = size == 0 || count == 0 ? 0 : std::min(size, count);
  }
  builder.addAxis(AxisKind::Whole, {size});
  builder.append({Index::plain(axis), nameOrNull(name)});
  return builder.finish();
}

RuleOr<Signature> named::queryRule(ArrayRef<Dims> operands, DimRef ref) {
  SignatureBuilder builder(operands, 1);
  builder.find(0, ref);
  for (unsigned dim : llvm::seq(builder.rank()))
    builder.pass({0, dim}, AxisKind::Whole);
  return builder.finish();
}
