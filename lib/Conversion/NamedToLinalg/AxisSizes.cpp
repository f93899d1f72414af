// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "AxisSizes.h"

#include "named/Dialect/Named/IR/NamedInterfaces.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Rules/Families/Window.h"
#include "named/Rules/Layout.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::named;
using arith::CmpIPredicate;
using llvm::formatv;

constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();

static SmallVector<OpFoldResult> getKnown(ArrayRef<OpFoldResult> sizes) {
  return llvm::filter_to_vector(sizes,
                                [](OpFoldResult size) { return bool(size); });
}

/// Checks that `parts` multiply to `total`, and finds the one that is null.
/// `product` is that of the others.
static void fitParts(SizeTracker &tracker, MutableArrayRef<OpFoldResult> parts,
                     OpFoldResult product, OpFoldResult total,
                     const std::string &prefix, const std::string &complaint) {
  auto getMessage = [&] { return prefix + " " + complaint; };
  OpFoldResult *unknown = llvm::find(parts, OpFoldResult());
  if (unknown == parts.end())
    return tracker.requireEqual(total, product, getMessage);
  Builder builder(total.getContext());
  tracker.require(CmpIPredicate::sgt, product, builder.getIndexAttr(0),
                  prefix + " cannot infer the size -1 beside a size of 0");
  *unknown = tracker.compute<arith::DivSIOp>(
      total, tracker.compute<arith::MaxSIOp>(product, builder.getIndexAttr(1)));
  Value covered = tracker.compute<arith::MulIOp>(*unknown, product);
  tracker.requireEqual(total, covered, getMessage);
}

AxisSizes::AxisSizes(Operation *op, const Signature &signature,
                     const ErasedOp &original, SizeTracker &tracker)
    : op(op), signature(signature), original(original), tracker(tracker),
      builder(op->getContext()), axes(signature.axes.size()),
      offsets(signature.windows.size()) {
  takeGivenSizes();
  matchPlainDims();
  forEachDim(Index::Product, [&](auto dim, auto index) { split(dim, index); });
  forEachDim(Index::Windowed, [&](auto dim, auto index) { cut(dim, index); });
  forEachDim(Index::Point, [&](auto dim, auto index) { pick(dim, index); });
  forEachDim(Index::Sliding, [&](auto dim, auto index) { slide(dim, index); });
  if (op->hasTrait<IsView>() && keepsOnlyOrder(signature)) {
    size_t rank = signature.operands.front().size();
    MutableArrayRef<OpFoldResult> parts =
        MutableArrayRef(axes).drop_front(rank);
    OpFoldResult total = multiplySaturating(ArrayRef(axes).take_front(rank));
    fitParts(tracker, parts, multiplySaturating(getKnown(parts)), total,
             getPrefix(), "needs the new sizes to hold as many elements");
  }
  for (OpResult result : op->getResults())
    finishResult(result);
}

Wording AxisSizes::getWording() const {
  return {op->getLoc(), original.name.getStringRef()};
}

std::string AxisSizes::getPrefix() const {
  std::string prefix = getWording().subject();
  // `named-decompose` leaves the name of the op that the user wrote.
  auto written = dyn_cast<NameLoc>(op->getLoc());
  if (!written || !written.getName().strref().starts_with("named."))
    return prefix;
  std::string own = Wording(written, written.getName()).subject();
  // The message of a `require` is about that op already.
  return isa<RequireOp>(op) ? own : prefix + " in " + own;
}

static std::string spell(const Dims &dims, unsigned dim) {
  StringAttr name = dims[dim].name;
  return name ? "'" + name.str() + "'" : std::to_string(dim);
}

std::string AxisSizes::describe(OperandDim dim) const {
  return formatv("dimension {0} of {1}",
                 spell(original.operands[dim.operand], dim.dim),
                 getWording().operand(dim.operand));
}

std::string AxisSizes::describeResult(unsigned dim) const {
  return formatv("dimension {0} of the result", spell(original.result, dim));
}

void AxisSizes::forEachDim(
    Index::Kind kind, function_ref<void(OperandDim, const Index &)> visit) {
  for (auto [operand, indices] : llvm::enumerate(signature.operands))
    for (auto [dim, index] : llvm::enumerate(indices))
      if (index.kind == kind)
        visit({unsigned(operand), unsigned(dim)}, index);
}

OpFoldResult AxisSizes::getSize(OperandDim dim) const {
  return tracker.getSize(op->getOperand(dim.operand), dim.dim);
}

OpFoldResult AxisSizes::getValue(const Extent &extent) {
  if (extent.operand)
    return op->getOperand(*extent.operand);
  if (ShapedType::isDynamic(extent.value))
    return nullptr;
  return builder.getIndexAttr(extent.value);
}

void AxisSizes::takeGivenSizes() {
  for (auto [size, axis] : llvm::zip_equal(axes, signature.axes)) {
    size = getValue(axis.size);
    if (axis.size.operand)
      tracker.require(CmpIPredicate::sge, size, builder.getIndexAttr(0),
                      formatv("{0} needs {1}, a size, to be 0 or more",
                              getPrefix(),
                              getWording().operand(*axis.size.operand)));
  }
}

void AxisSizes::matchPlainDims() {
  // The dimension that each axis has its size from, unless the op gives it.
  SmallVector<std::optional<OperandDim>> witnesses(axes.size());
  forEachDim(Index::Plain, [&](OperandDim dim, const Index &index) {
    if (!axes[index.axis])
      axes[index.axis] = getSize(dim);
    if (!witnesses[index.axis] && axes[index.axis] == getSize(dim))
      witnesses[index.axis] = dim;
  });

  forEachDim(Index::Plain, [&](OperandDim dim, const Index &index) {
    OpFoldResult size = getSize(dim), wanted = axes[index.axis];
    std::optional<OperandDim> witness = witnesses[index.axis];
    bool isFirst = witness && witness->operand < dim.operand;
    tracker.requireEqual(
        isFirst ? wanted : size, isFirst ? size : wanted, [&]() -> std::string {
          if (!witness)
            return formatv("{0} needs {1} to have the size that the op gives",
                           getPrefix(), describe(dim));
          return formatv("{0} needs equal sizes for {1} and {2}", getPrefix(),
                         describe(isFirst ? *witness : dim),
                         describe(isFirst ? dim : *witness));
        });
    if (signature.axes[index.axis].needsElement)
      tracker.require(CmpIPredicate::sgt, size, builder.getIndexAttr(0),
                      formatv("{0} needs {1} to have a size over 0",
                              getPrefix(), describe(dim)));
  });
}

/// The product of `factors`, or the largest integer if that overflows.
OpFoldResult AxisSizes::multiplySaturating(ArrayRef<OpFoldResult> factors) {
  OpFoldResult one = builder.getIndexAttr(1);
  OpFoldResult largest = builder.getIndexAttr(kLargest);
  // The rules have checked that the static factors fit.
  int64_t known = 1;
  for (OpFoldResult factor : factors)
    if (auto attr = dyn_cast<Attribute>(factor))
      known *= cast<IntegerAttr>(attr).getInt();

  OpFoldResult product = builder.getIndexAttr(known);
  for (OpFoldResult factor : factors) {
    if (isa<Attribute>(factor))
      continue;
    if (product == one) {
      product = factor;
      continue;
    }
    Value room = tracker.compute<arith::DivSIOp>(
        largest, tracker.compute<arith::MaxSIOp>(product, one));
    product = tracker.choose(CmpIPredicate::sle, factor, room,
                             tracker.compute<arith::MulIOp>(product, factor),
                             largest);
  }
  return product;
}

void AxisSizes::split(OperandDim dim, const Index &index) {
  MutableArrayRef<OpFoldResult> parts =
      MutableArrayRef(axes).slice(index.axis, index.count);
  OpFoldResult total = getSize(dim);
  fitParts(tracker, parts, multiplySaturating(getKnown(parts)), total,
           getPrefix(),
           "cannot split " + describe(dim) + " into the new sizes");
}

void AxisSizes::cut(OperandDim dim, const Index &index) {
  const Window &window = signature.windows[index.window];
  OpFoldResult size = getSize(dim), zero = builder.getIndexAttr(0);
  auto place = [&](const Extent &extent) -> OpFoldResult {
    if (extent.value == 0 || extent.value == kLargest)
      return extent.value == 0 ? zero : size;
    OpFoldResult bound = getValue(extent);
    if (!extent.operand && isa<Attribute>(size))
      return builder.getIndexAttr(
          Window::place(extent.value, *getConstantIntValue(size)));
    return tracker.choose(
        CmpIPredicate::slt, bound, zero,
        tracker.compute<arith::MaxSIOp>(
            tracker.compute<arith::AddIOp>(bound, size), zero),
        tracker.compute<arith::MinSIOp>(bound, size));
  };
  OpFoldResult start = offsets[index.window] = place(window.start);

  if (window.exact) {
    std::string message =
        formatv("{0} has a range that leaves {1}", getPrefix(), describe(dim));
    OpFoldResult given = getValue(window.start);
    tracker.require(CmpIPredicate::sle, given, size, message);
    tracker.require(CmpIPredicate::sge, given,
                    tracker.compute<arith::SubIOp>(zero, size), message);
    return tracker.require(CmpIPredicate::sle, axes[index.axis],
                           tracker.compute<arith::SubIOp>(size, start),
                           message);
  }
  if (ShapedType::isStatic(signature.axes[index.axis].size.value))
    return;

  Value count = tracker.compute<arith::MaxSIOp>(
      tracker.compute<arith::SubIOp>(place(window.stop), start), zero);
  if (window.step != 1) {
    // Rounds up without overflow; the minimum is for a count of 0.
    OpFoldResult one = builder.getIndexAttr(1);
    Value steps = tracker.compute<arith::DivSIOp>(
        tracker.compute<arith::SubIOp>(count, one),
        builder.getIndexAttr(window.step));
    count = tracker.compute<arith::MinSIOp>(
        count, tracker.compute<arith::AddIOp>(steps, one));
  }
  OpFoldResult &axis = axes[index.axis];
  axis = axis ? tracker.compute<arith::MinSIOp>(axis, count) : count;
}

void AxisSizes::pick(OperandDim dim, const Index &index) {
  const Extent &point = signature.windows[index.window].start;
  OpFoldResult size = getSize(dim), given = getValue(point);
  OpFoldResult zero = builder.getIndexAttr(0), &offset = offsets[index.window];
  if (!point.operand && isa<Attribute>(size)) {
    offset = builder.getIndexAttr(
        Window::place(point.value, *getConstantIntValue(size)));
    return;
  }

  std::string message = formatv("{0} has an index out of range for {1}",
                                getPrefix(), describe(dim));
  offset = given;
  if (point.operand || point.value >= 0)
    tracker.require(CmpIPredicate::slt, given, size, message);
  if (point.operand || point.value < 0) {
    tracker.require(CmpIPredicate::sge, given,
                    tracker.compute<arith::SubIOp>(zero, size), message);
    offset = tracker.choose(CmpIPredicate::slt, given, zero,
                            tracker.compute<arith::AddIOp>(given, size), given);
  }
}

void AxisSizes::slide(OperandDim dim, const Index &index) {
  int64_t taps = signature.axes[index.axis + 1].size.value;
  if (ShapedType::isDynamic(taps))
    tracker.require(CmpIPredicate::sle, axes[index.axis + 1],
                    builder.getIndexAttr(kMaxWindowParameter),
                    formatv("{0} has too long a window for {1}", getPrefix(),
                            describe(dim)));
  if (axes[index.axis])
    return;

  const Slide &slide = signature.slides[index.window];
  OpFoldResult size = getSize(dim), one = builder.getIndexAttr(1);
  bool isSame = slide.padding == kSamePadding;
  OpFoldResult margin = one, least = one;
  if (!isSame && ShapedType::isStatic(taps)) {
    margin = builder.getIndexAttr(slide.getMargin(taps));
    least = builder.getIndexAttr(std::max<int64_t>(slide.getMargin(taps), 1));
  } else if (!isSame) {
    // Without `ceil`, each tap adds the dilation to the margin.
    margin = tracker.compute<arith::AddIOp>(
        tracker.compute<arith::MulIOp>(axes[index.axis + 1],
                                       builder.getIndexAttr(slide.dilation)),
        builder.getIndexAttr(slide.getMargin(0)));
    least = tracker.compute<arith::MaxSIOp>(margin, one);
  }
  tracker.require(CmpIPredicate::sge, size, least,
                  formatv("{0} needs {1} to be long enough for a window",
                          getPrefix(), describe(dim)));
  if (isSame) {
    axes[index.axis] = size;
    return;
  }
  // The maximum keeps the size valid where it is folded after a failed check.
  Value room = tracker.compute<arith::SubIOp>(
      tracker.compute<arith::MaxSIOp>(size, least), margin);
  axes[index.axis] = tracker.compute<arith::AddIOp>(
      tracker.compute<arith::DivUIOp>(room, builder.getIndexAttr(slide.stride)),
      one);
}

OpFoldResult AxisSizes::getSize(const Index &index) {
  int64_t known = signature.getSize(index);
  if (ShapedType::isStatic(known))
    return builder.getIndexAttr(known);
  OpFoldResult size = axes[index.axis];
  for (OpFoldResult next :
       ArrayRef(axes).slice(index.axis + 1, index.count - 1))
    size = index.kind == Index::Concat
               ? tracker.compute<arith::AddIOp>(size, next)
               : tracker.compute<arith::MulIOp>(size, next);
  return size;
}

void AxisSizes::finishResult(OpResult result) {
  ArrayRef<ResultDim> dims = signature.results[result.getResultNumber()];
  SmallVector<OpFoldResult> &sizes = results.emplace_back();
  for (auto [position, dim] : llvm::enumerate(dims)) {
    OpFoldResult size = sizes.emplace_back(getSize(dim.index));
    int64_t written = cast<ShapedType>(result.getType()).getDimSize(position);
    if (!size || ShapedType::isDynamic(written))
      continue;
    std::string what =
        dim.source ? describe(*dim.source)
                   : formatv("dimension {0} of the result", position).str();
    tracker.requireEqual(size, builder.getIndexAttr(written), [&] {
      return formatv(
                 "{0} needs {1} to have the size that the result type gives",
                 getPrefix(), what)
          .str();
    });
  }

  // An operand's sizes are those of a tensor that exists; given ones are not.
  auto mayOverflow = [](const Axis &axis) {
    return axis.size.operand || axis.size.value > kMaxWindowParameter;
  };
  if (llvm::any_of(signature.axes, mayOverflow) && sizes.size() > 1 &&
      !llvm::is_contained(sizes, OpFoldResult()))
    tracker.require(CmpIPredicate::slt, multiplySaturating(sizes),
                    builder.getIndexAttr(kLargest),
                    getPrefix() + " has sizes whose product overflows");
}
