// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the ops that sum over pairs of dimensions.

#include "named/Rules/Families/Contraction.h"
#include "OpLowering.h"
#include "named/Dialect/Named/IR/ContractionOps.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <cmath>

using namespace mlir;
using namespace mlir::named;

/// What a dynamic size counts as when pairs are compared.
constexpr double kUnknownSize = 256;

/// The distinct axes of `views`, in order.
static Axes collectAxes(ArrayRef<View> views) {
  Axes axes;
  for (const View &view : views)
    for (unsigned axis : getLoops(view))
      if (!llvm::is_contained(axes, axis))
        axes.push_back(axis);
  return axes;
}

namespace {
/// The product of any number of factors, summed over the axes that the result
/// lacks. The order is greedy: of the pairs that share an axis, the one whose
/// contraction frees the most memory goes first.
class Contraction {
public:
  Contraction(OpLowering &l, SmallVector<View, 3> factors)
      : l(l), factors(std::move(factors)), uses(l.signature.axes.size()) {
    for (const View &factor : this->factors)
      count(factor, 1);
    count(l.resultLayout(), 1);
  }

  View run();

private:
  void count(const View &view, int change) {
    for (unsigned axis : collectAxes(view))
      uses[axis] += change;
  }
  double estimate(const Axes &axes) const;
  /// The axes of `group` that another factor, or the result, has too.
  Axes findKept(ArrayRef<View> group);
  std::pair<size_t, size_t> choosePair();
  /// The contraction of `group`, one or two factors, with only the axes `kept`.
  View combine(ArrayRef<View> group, const Axes &kept);

  OpLowering &l;
  SmallVector<View, 3> factors;
  /// For each axis, how many of the factors and the result have it.
  SmallVector<int> uses;
};
} // namespace

double Contraction::estimate(const Axes &axes) const {
  double points = 1;
  for (unsigned axis : axes) {
    int64_t size = l.signature.axes[axis].size.value;
    points *= ShapedType::isDynamic(size) ? kUnknownSize : double(size);
  }
  return points;
}

Axes Contraction::findKept(ArrayRef<View> group) {
  return llvm::filter_to_vector<4>(collectAxes(group), [&](unsigned axis) {
    return uses[axis] > llvm::count_if(group, [&](const View &view) {
             return llvm::is_contained(view.axes, axis);
           });
  });
}

std::pair<size_t, size_t> Contraction::choosePair() {
  std::pair<size_t, size_t> best;
  std::optional<std::pair<bool, double>> lowest;
  for (size_t second : llvm::seq(factors.size())) {
    for (size_t first : llvm::seq(second)) {
      View pair[] = {factors[first], factors[second]};
      Axes lhs = collectAxes(pair[0]), rhs = collectAxes(pair[1]);
      bool isOuter = collectAxes(pair).size() == lhs.size() + rhs.size();
      std::pair cost(isOuter,
                     estimate(findKept(pair)) - estimate(lhs) - estimate(rhs));
      if (!lowest || cost < *lowest) {
        lowest = cost;
        best = {first, second};
      }
    }
  }
  return best;
}

View Contraction::combine(ArrayRef<View> group, const Axes &kept) {
  Axes loops = kept;
  for (unsigned axis : collectAxes(group))
    if (!llvm::is_contained(kept, axis))
      loops.push_back(axis);
  auto *term = group.size() == 1 ? identity : multiply;
  View product = loops.size() == kept.size()
                     ? l.map(group, kept, l.scalars.type, term)
                     : l.sum(group, kept, loops, term);
  for (const View &factor : group)
    count(factor, -1);
  count(product, 1);
  return product;
}

View Contraction::run() {
  for (View &factor : factors)
    if (Axes kept = findKept(factor); kept != collectAxes(factor))
      factor = combine(factor, kept);
  while (factors.size() > 1) {
    auto [first, second] = choosePair();
    View pair[] = {factors[first], factors[second]};
    factors[first] =
        combine(pair, factors.size() == 2 ? l.resultAxes() : findKept(pair));
    factors.erase(factors.begin() + second);
  }
  return factors.front();
}

static Value lowerAddmm(OpLowering &l, AddmmOp op) {
  SmallVector<View, 3> operands = l.operands();
  SmallVector<View, 2> terms{l.sum(ArrayRef(operands).drop_front(), multiply)};
  if (!op.getBetaAttr() || !op.getBetaAttr().getValue().isZero())
    terms.push_back(operands[0]);
  return l.toResult(l.mapToResult(terms, [&](Scalars &s, ValueRange x) {
    auto scale = [&](Value term, FloatAttr factor) {
      return factor ? s.mul(term, s.constant(factor)) : term;
    };
    Value product = scale(x[0], op.getAlphaAttr());
    return x.size() == 1 ? product
                         : s.add(product, scale(x[1], op.getBetaAttr()));
  }));
}

/// The `p`-norm of the differences. For 0 it counts them, but keeps a NaN.
static Value measureDifferences(OpLowering &l, double p) {
  auto step = [&](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
    Value gap = s.sub(x[0], x[1]), total = x[2];
    if (p == 2)
      return {s.add(total, s.mul(gap, gap))};
    gap = s.abs(gap);
    if (std::isinf(p))
      return {s.max(total, gap)};
    if (p == 0)
      gap = s.min(s.make<math::CeilOp>(gap), s.constant(1.0));
    else if (p != 1)
      gap = s.make<math::PowFOp>(gap, s.constant(p));
    return {s.add(total, gap)};
  };
  SmallVector<View, 3> operands = l.operands();
  View total = l.reduce(operands, l.scalars.constant(0.0), step).front();
  if (p == 0 || p == 1 || std::isinf(p))
    return l.toResult(total);
  return l.toResult(l.mapToResult(total, [&](Scalars &s, ValueRange x) {
    return p == 2 ? s.make<math::SqrtOp>(x[0])
                  : s.make<math::PowFOp>(x[0], s.constant(1 / p));
  }));
}

/// The square of a distance is x.x + y.y - 2 x.y.
static Value measureByMatmul(OpLowering &l) {
  SmallVector<View, 3> operands = l.operands(), terms;
  for (const View &points : operands) {
    Axes loops = getLoops(points), rows = loops;
    llvm::erase_if(rows, [&](unsigned axis) {
      return llvm::is_contained(l.innerAxes(), axis);
    });
    terms.push_back(l.sum(points, rows, loops, [](Scalars &s, ValueRange x) {
      return s.mul(x[0], x[0]);
    }));
  }
  terms.push_back(l.sum(operands, multiply));
  return l.toResult(l.mapToResult(terms, [](Scalars &s, ValueRange x) {
    Value square = s.sub(s.add(x[0], x[1]), s.add(x[2], x[2]));
    Value isNegative = s.compare(Relation::Lt, square, 0.0);
    return s.make<math::SqrtOp>(s.select(isNegative, s.constant(0.0), square));
  }));
}

static Value lowerCdist(OpLowering &l, CdistOp op) {
  double p = op.getP().convertToDouble();
  if (p != 2 || op.getByDifferences())
    return measureDifferences(l, p);
  if (op.getByProduct())
    return measureByMatmul(l);

  bool isKnown = true;
  Value rows = l.index(0);
  for (const ResultDim &dim :
       ArrayRef(l.signature.results.front()).take_back(2)) {
    std::optional<int64_t> size =
        getConstantIntValue(l.getSize(dim.index.axis));
    if (size > kMaxRowsByDifferences)
      return measureByMatmul(l);
    isKnown &= size.has_value();
    rows = l.builder.createOrFold<arith::MaxUIOp>(
        l.loc, rows, l.getSizeValue(dim.index.axis));
  }
  if (isKnown)
    return measureDifferences(l, p);
  Value areMany = l.scalars.make<arith::CmpIOp>(arith::CmpIPredicate::ugt, rows,
                                                l.index(kMaxRowsByDifferences));
  auto type = op.getType().dropEncoding();
  auto choice = scf::IfOp::create(l.builder, l.loc, TypeRange(type), areMany,
                                  /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(l.builder);
  l.builder.setInsertionPointToStart(choice.thenBlock());
  scf::YieldOp::create(l.builder, l.loc, l.castTo(measureByMatmul(l), type));
  l.builder.setInsertionPointToStart(choice.elseBlock());
  scf::YieldOp::create(l.builder, l.loc,
                       l.castTo(measureDifferences(l, p), type));
  return choice.getResult(0);
}

void named::addContractionLowerings(Lowerings &table) {
  table.add<ContractOp, MatmulOp, TensordotOp>(
      [](OpLowering &l) { return l.toResult(l.sum(l.operands(), multiply)); });
  table.add<EinsumOp>([](OpLowering &l) {
    return l.toResult(Contraction(l, l.operands()).run());
  });
  table.add<AddmmOp>(lowerAddmm);
  table.add<CdistOp>(lowerCdist);
}
