// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The definitions of composite ops, in core ops alone; the larger families
// have files of their own. Each computes f16 and bf16 in f32 or wider,
// so that the result is rounded once. `named-decompose` lists these ops.

#include "Table.h"
#include "named/Dialect/Named/IR/ContractionOps.h"
#include "named/Dialect/Named/IR/CreationOps.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/LayerOps.h"
#include "named/Dialect/Named/IR/PointwiseOps.h"
#include "named/Dialect/Named/IR/ReductionOps.h"
#include "named/Dialect/Named/IR/ShapeOps.h"

#include "llvm/Support/MathExtras.h"
#include "llvm/Support/SaveAndRestore.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

Positions named::getListedDims(const OpView &s, StringRef name) {
  return llvm::map_to_vector<4>(
      cast<ArrayAttr>(s.getClauses().attributes.get(name)),
      [](Attribute entry) { return DimRef::from(entry).position; });
}

Sizes named::getExtents(const OpView &s, ArrayRef<ArrayRef<int64_t>> lists) {
  Sizes sizes;
  unsigned operand = s.getNumTensors();
  for (ArrayRef<int64_t> list : lists)
    for (int64_t entry : list)
      sizes.push_back(ShapedType::isDynamic(entry)
                          ? Size(s.e, s.op->getOperand(operand++))
                          : Size(entry));
  return sizes;
}

TensorExpr named::take(TensorExpr x, int64_t dim, TensorExpr index) {
  return applyWith<LookupOp>(x.emitter->clauses().dims(dim), {x, index});
}

TensorExpr named::clampTo(TensorExpr place, TensorExpr last) {
  return apply<MinimumOp>(apply<MaximumOp>(place, 0.0), last);
}

TensorExpr named::require(const OpView &s, TensorExpr x, TensorExpr condition,
                          StringRef complaint) {
  llvm::SaveAndRestore<Location> named(
      s.e.loc, NameLoc::get(s.op->getName().getIdentifier(), s.e.loc));
  return applyWith<RequireOp>(s.e.clauses().text("message", complaint),
                              {x, condition});
}

TensorExpr named::checkResult(const OpView &s, TensorExpr x) {
  auto type = cast<ShapedType>(s.op->getResult(0).getType());
  return expand(x, llvm::map_to_vector(type.getShape(), [](int64_t size) {
                  return Size(std::max<int64_t>(size, -1));
                }));
}

//===----------------------------------------------------------------------===//
// Pointwise, creation and shape
//===----------------------------------------------------------------------===//

using Operands = ArrayRef<TensorExpr>;

template <typename Op>
static void addFormula(Decompositions &table, TensorExpr (*formula)(Operands)) {
  table.add<Op>({[formula](OpView &s) {
    return formula(
        llvm::map_to_vector(llvm::seq(s.getNumTensors()),
                            [&](unsigned index) { return s.operand(index); }));
  }});
}

static TensorExpr nanToNum(Operands x) {
  TensorExpr bound = where(x[0] > 0.0, x[2], x[3]);
  TensorExpr bounded = where(apply<IsInfOp>(x[0]), bound, x[0]);
  return where(apply<IsNanOp>(x[0]), x[1], bounded);
}

/// Each half is counted from its own end, so that both bounds are exact.
static TensorExpr linspace(OpView &s) {
  TensorExpr start = s.raw(0), end = s.raw(1);
  if (!isa<FloatType>(cast<LinspaceOp>(s.op).getType().getElementType())) {
    start = apply<TruncOp>(start);
    end = apply<TruncOp>(end);
  }
  Size count = s.getSize(0);
  TensorExpr last = s.e.number(count, end.getElement()) - 1.0;
  TensorExpr step = (end - start) / apply<MaximumOp>(last, 1.0);
  TensorExpr done = convert(s.e.iota(count), end.getElement());
  TensorExpr left = last - done;
  TensorExpr rising = start + step * done, falling = end - step * left;
  TensorExpr value = where(done < left, rising, falling);
  return where(last != 0.0, value, start);
}

static TensorExpr stack(OpView &s) {
  OpAttrs clauses = s.getClauses();
  int64_t dim = DimRef::from(clauses.attributes.get("dim")).position;
  auto layers =
      llvm::map_to_vector(llvm::seq(s.getNumTensors()), [&](unsigned index) {
        return unsqueeze(s.raw(index), dim);
      });
  return applyWith<CatOp>(s.e.clauses().dims(dim), layers);
}

/// The copies of a dimension come `offset` places after it.
template <typename Op, int64_t offset>
static TensorExpr repeat(OpView &s) {
  TensorExpr x = rename(s.raw(0));
  Sizes counts = getExtents(s, cast<Op>(s.op).getCounts());
  for (auto [dim, count] : llvm::zip_equal(getListedDims(s), counts)) {
    // `expand` refuses any negative size but a constant -1, which keeps a size.
    Size copies = count == -1 ? -2 : count;
    x = flatten(expand(unsqueeze(x, dim + offset), dim + offset, copies), dim,
                2);
  }
  return x;
}

static TensorExpr sliceScatter(OpView &s) {
  auto op = cast<SliceScatterOp>(s.op);
  int64_t dim = s.getInnerDims()[0], step = op.getStep().value_or(1);
  Size start = getExtents(s, {{int64_t(op.getStart().value_or(0))}})[0];
  TensorExpr x = rename(s.raw(0)), source = rename(s.raw(1));
  Size size = x.getSize(dim), count = source.getSize(dim);
  if (step == 1) {
    Size end = start + count;
    return applyWith<CatOp>(s.e.clauses().dims(dim),
                            {narrow(x, dim, 0, start), source,
                             narrow(x, dim, end, greatest(size - end, 0))});
  }
  Type integer = s.e.builder.getI64Type();
  TensorExpr places =
      s.e.iota(count) * s.e.number(step, integer) + s.e.number(start, integer);
  return applyWith<ScatterOp>(
      s.e.clauses().dims(dim),
      {x, expand(orient(places, dim, x.getRank()), source.getSizes()), source});
}

//===----------------------------------------------------------------------===//
// Reductions
//===----------------------------------------------------------------------===//

/// The sum of `x`, which has the sizes of operand 0, over the op's inner
/// dimensions.
static TensorExpr sumInner(const OpView &s, TensorExpr x, bool keepDim) {
  Positions dims = s.getInnerDims();
  return keepDim && !dims.empty() ? reduce<SumOp>(x, dims) : sum(x, dims);
}

static bool keepsDims(const OpView &s) {
  return s.out().size() == s.in().size();
}

/// The number of points of the op's inner axes, as a scalar like `x`. It
/// prefers the input's sizes to a parameter's, so that CSE finds equal counts.
static TensorExpr countTerms(const OpView &s, TensorExpr x) {
  Size count = 1;
  for (auto [index, axis] : llvm::enumerate(s.signature.axes)) {
    if (axis.kind == AxisKind::Parallel)
      continue;
    std::optional<int64_t> dim = findAxis(s.in(), index);
    count = count * (dim && ShapedType::isDynamic(axis.size.value)
                         ? s.raw(0).getSize(*dim)
                         : s.getSize(index));
  }
  return s.e.number(count, x.getElement());
}

static TensorExpr average(const OpView &s, TensorExpr x, bool keepDim) {
  TensorExpr count = countTerms(s, x);
  return sumInner(s, x, keepDim) / count;
}

static TensorExpr square(TensorExpr x) { return x * x; }

static TensorExpr norm(OpView &s) {
  double p = cast<NormOp>(s.op).getP().convertToDouble();
  TensorExpr x = s.operand();
  auto total = [&](TensorExpr term) { return sumInner(s, term, keepsDims(s)); };
  if (p == 0)
    return total(convert(x != 0.0, x.getElement()));
  if (p == 2)
    return apply<SqrtOp>(total(square(x)));
  TensorExpr size = apply<AbsOp>(x);
  if (p == 1 || s.getInnerDims().empty())
    return total(size);
  if (!std::isinf(p))
    return apply<PowOp>(total(apply<PowOp>(size, p)), 1 / p);
  OpAttrs clauses =
      s.e.clauses().dims(s.getInnerDims()).flag("keepdim", keepsDims(s));
  return p > 0 ? applyWith<MaxOp>(clauses, size)
               : applyWith<MinOp>(clauses, size);
}

/// In f64, as on PyTorch's CPU. In f32 the squares would leave its range, and
/// the rounding of a large mean would count as variance.
template <typename Op>
static TensorExpr variance(OpView &s) {
  TensorExpr x = convert(s.raw(0), s.e.builder.getF64Type());
  double correction = cast<Op>(s.op).getCorrection().convertToDouble();
  TensorExpr degrees = apply<MaximumOp>(countTerms(s, x) - correction, 0.0);
  TensorExpr squares = square(x - average(s, x, /*keepDim=*/true));
  return sumInner(s, squares, keepsDims(s)) / degrees;
}

static TensorExpr pdist(OpView &s) {
  TensorExpr x = rename(s.raw(0)), row = s.e.iota(x.getSize(0));
  TensorExpr all =
      applyWith<CdistOp>(s.e.clauses()
                             .set("p", cast<PdistOp>(s.op).getPAttr())
                             .flag("by_differences"),
                         {x, x});
  TensorExpr pairs = apply<MaskedSelectOp>(all, unsqueeze(row, 1) < row);
  Size count = x.getSize(0);
  return checkResult(s, expand(pairs, 0, count * (count - 1) / 2));
}

//===----------------------------------------------------------------------===//
// Layers
//===----------------------------------------------------------------------===//

/// Operand `index` with the static sizes of the signature. This checks the
/// dynamic sizes that pointwise ops would let a static size 1 broadcast to.
static TensorExpr getChecked(const OpView &s, unsigned index) {
  return expand(s.raw(index),
                llvm::map_to_vector(s.in(index), [&](const Index &dim) {
                  return Size(std::max<int64_t>(s.signature.getSize(dim), -1));
                }));
}

/// Parameter `index`, ready to be broadcast over the input.
static TensorExpr alignParameter(const OpView &s, unsigned index) {
  return widen(s.align(getChecked(s, index), s.in(index), s.in()));
}

/// Applies the weight and the bias, if the op has them from operand `first` on.
static TensorExpr scaleAndShift(const OpView &s, TensorExpr x, unsigned first) {
  if (s.getNumTensors() > first)
    x = x * alignParameter(s, first);
  return s.getNumTensors() > first + 1 ? x + alignParameter(s, first + 1) : x;
}

/// Subtracts the mean twice, which is cheaper than storing the difference.
static TensorExpr layerNorm(OpView &s) {
  TensorExpr x = widen(getChecked(s, 0));
  TensorExpr mean = average(s, x, /*keepDim=*/true);
  double eps = cast<LayerNormOp>(s.op).getEps().convertToDouble();
  TensorExpr scale =
      1.0 / apply<SqrtOp>(average(s, square(x - mean), /*keepDim=*/true) + eps);
  return scaleAndShift(s, (x - mean) * scale, 1);
}

static TensorExpr rmsNorm(OpView &s) {
  TensorExpr x = widen(getChecked(s, 0));
  double eps = x.getElement().isF64() ? std::numeric_limits<double>::epsilon()
                                      : std::numeric_limits<float>::epsilon();
  if (FloatAttr given = cast<RmsNormOp>(s.op).getEpsAttr())
    eps = given.getValueAsDouble();
  return scaleAndShift(
      s, x * apply<RsqrtOp>(average(s, square(x), /*keepDim=*/true) + eps), 1);
}

static TensorExpr batchNorm(OpView &s) {
  TensorExpr x = widen(getChecked(s, 0));
  double eps = cast<BatchNormOp>(s.op).getEps().convertToDouble();
  // The derivative of `1 / sqrt` would take one more kernel.
  TensorExpr scale =
      s.align(apply<RsqrtOp>(widen(getChecked(s, 2)) + eps), s.in(2), s.in());
  return scaleAndShift(s, (x - alignParameter(s, 1)) * scale, 3);
}

static TensorExpr groupNorm(OpView &s) {
  auto op = cast<GroupNormOp>(s.op);
  int64_t channel = getListedDims(s, "channel").front();
  auto groups = int64_t(op.getGroups());
  TensorExpr x = widen(getChecked(s, 0));
  x = unflatten(rename(x), channel, {groups, x.getSize(channel) / groups});
  Positions dims = s.getInnerDims();
  Size count = 1;
  for (int64_t &dim : dims) {
    dim += dim >= channel;
    count = count * x.getSize(dim);
  }
  TensorExpr terms = s.e.number(count, x.getElement());
  TensorExpr mean = reduce<SumOp>(x, dims) / terms;
  TensorExpr variance = reduce<SumOp>(square(x - mean), dims) / terms;
  x = (x - mean) * apply<RsqrtOp>(variance + op.getEps().convertToDouble());
  return scaleAndShift(s, flatten(x, channel, 2), 1);
}

static TensorExpr mseLoss(OpView &s) {
  auto op = cast<MseLossOp>(s.op);
  TensorExpr input = s.operand(0), squares = square(input - s.operand(1));
  if (!op.getMean() && !op.getSum())
    return squares;
  TensorExpr total = sum(squares);
  return op.getMean() ? total / countTerms(s, total) : total;
}

void named::addComposites(Decompositions &table) {
  using llvm::numbers::pi;
  addFormula<AddcdivOp>(table,
                        [](Operands x) { return x[0] + x[3] * x[1] / x[2]; });
  addFormula<AddcmulOp>(table,
                        [](Operands x) { return x[0] + x[3] * x[1] * x[2]; });
  addFormula<Deg2RadOp>(table, [](Operands x) { return x[0] * (pi / 180); });
  addFormula<Rad2DegOp>(table, [](Operands x) { return x[0] * (180 / pi); });
  addFormula<FracOp>(table,
                     [](Operands x) { return x[0] - apply<TruncOp>(x[0]); });
  addFormula<LeakyReluOp>(
      table, [](Operands x) { return x[0] * where(x[0] > 0.0, 1.0, x[1]); });
  addFormula<MaskedFillOp>(table,
                           [](Operands x) { return where(x[1], x[2], x[0]); });
  addFormula<NanToNumOp>(table, nanToNum);
  addFormula<ReciprocalOp>(table, [](Operands x) { return 1.0 / x[0]; });
  addFormula<SquareOp>(table, [](Operands x) { return square(x[0]); });
  addFormula<TanhshrinkOp>(
      table, [](Operands x) { return x[0] - apply<TanhOp>(x[0]); });
  addFormula<ThresholdOp>(
      table, [](Operands x) { return where(x[0] <= x[1], x[2], x[0]); });
  table.add<LinspaceOp>({linspace});
  table.add<RepeatOp>({repeat<RepeatOp, 0>});
  table.add<RepeatInterleaveOp>({repeat<RepeatInterleaveOp, 1>});
  table.add<SliceScatterOp>(
      {sliceScatter, "a concatenation is never in place"});
  table.add<StackOp>({stack});

  table.add<MeanOp>(
      {[](OpView &s) { return average(s, s.operand(), keepsDims(s)); }});
  table.add<NanSumOp>({[](OpView &s) {
    TensorExpr x = s.operand();
    return sumInner(s, where(apply<IsNanOp>(x), 0.0, x), keepsDims(s));
  }});
  table.add<NormOp>({norm});
  table.add<PdistOp>({pdist});
  table.add<VarOp>({variance<VarOp>});
  table.add<StdOp>(
      {[](OpView &s) { return apply<SqrtOp>(variance<StdOp>(s)); }});

  table.add<BatchNormOp>({batchNorm});
  table.add<GroupNormOp>({groupNorm});
  table.add<LayerNormOp>({layerNorm});
  table.add<MseLossOp>({mseLoss});
  table.add<RmsNormOp>({rmsNorm});
}
