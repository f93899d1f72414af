// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers attention and cross entropy.

#include "Reduction.h"
#include "named/Dialect/Named/IR/LayerOps.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace mlir::named;

static Axes join(Axes axes, const Axes &more) {
  axes.append(more);
  return axes;
}

//===----------------------------------------------------------------------===//
// Attention
//===----------------------------------------------------------------------===//

/// What an element of a mask adds to a score.
static Value getBias(Scalars &s, Value mask) {
  if (mask.getType().isInteger(1))
    return s.select(mask, s.constant(0.0), s.extreme(/*greatest=*/false));
  return Scalars(s.builder, s.loc, mask.getType()).convert(mask, s.type);
}

/// The scaled and masked dot products of queries and keys, over `rows` and
/// `keys`.
static View findScores(OpLowering &l, AttentionOp op, const Axes &rows,
                       unsigned keys) {
  ArrayRef<Index> query = l.signature.operands.front();
  unsigned queries = query[query.size() - 2].axis, features = query.back().axis;
  Scalars &outer = l.scalars;
  Value one = outer.constant(1.0), scale;
  if (op.getScaleAttr())
    scale = outer.constant(op.getScaleAttr());
  else // Without features, the scores are 0 rather than NaN.
    scale =
        outer.div(one, outer.make<math::SqrtOp>(outer.max(
                           outer.fromIndex(l.getSizeValue(features)), one)));

  Axes axes = join(rows, {keys});
  SmallVector<View, 2> inputs{l.sum({l.operand(0), l.operand(1)}, axes,
                                    join(axes, {features}), multiply)};
  if (op.getMask())
    inputs.push_back(l.operand(3));
  return l.map(inputs, axes, outer.type, [&](Scalars &s, ValueRange x) {
    Value score = s.mul(x[0], scale);
    if (op.getMask())
      score = s.add(score, getBias(s, x[1]));
    if (!op.getCausal())
      return score;
    Value isSeen = s.make<arith::CmpIOp>(arith::CmpIPredicate::sle,
                                         getIndex(s, axes, keys),
                                         getIndex(s, axes, queries));
    return s.select(isSeen, score, s.extreme(/*greatest=*/false));
  });
}

static Value lowerAttention(const OpLowering &lowering, AttentionOp op) {
  OpLowering l = lowering.withResultElement();
  ArrayRef<Index> value = l.signature.operands[2];
  unsigned keys = value[value.size() - 2].axis;
  Axes rows = l.resultAxes();
  llvm::erase(rows, value.back().axis);
  View scores = findScores(l, op, rows, keys);

  // A query that sees no key gets weights of 0, and so a result of 0.
  View shift = l.map(findMax(l, scores, rows, join(rows, {keys})), rows,
                     l.scalars.type, [](Scalars &s, ValueRange x) {
                       Value least = s.extreme(/*greatest=*/false);
                       return s.select(s.compare(Relation::Eq, x[0], least),
                                       s.constant(0.0), x[0]);
                     });
  // In the type of the values, so that the second matmul can use tensor cores.
  Type element = l.scalars.element;
  View weights =
      l.map({scores, shift}, join(rows, {keys}), element, shiftedExp);
  // Any other sum is at least 1, the weight of the greatest score.
  View scale = l.map(l.sum(weights, rows, join(rows, {keys})), rows,
                     l.scalars.type, [](Scalars &s, ValueRange x) {
                       Value one = s.constant(1.0);
                       return s.div(one, s.max(x[0], one));
                     });
  View totals = l.sum({weights, l.operand(2)}, l.resultAxes(),
                      join(l.resultAxes(), {keys}), multiply);
  return l.toResult(l.mapToResult({totals, scale}, multiply));
}

//===----------------------------------------------------------------------===//
// Cross entropy
//===----------------------------------------------------------------------===//

namespace {
class CrossEntropy {
public:
  CrossEntropy(OpLowering &l, CrossEntropyOp op)
      : l(l), op(op), dim(DimRef::from(op.getDims()[0]).position),
        classes(l.signature.operands.front()[dim].axis), rows(l.allAxes()),
        target(l.operand(1)) {
    llvm::erase(rows, classes);
  }

  Value lower();

private:
  Value isIgnored(Scalars &s, Value label);
  void checkTargets();
  View sumOverClasses(SmallVector<View, 4> inputs, bool onlyTarget, Body term);
  View findLosses();

  OpLowering &l;
  CrossEntropyOp op;
  /// The classes, as the position that erasure has left and as an axis.
  unsigned dim, classes;
  Axes rows;
  View target;
};
} // namespace

Value CrossEntropy::isIgnored(Scalars &s, Value label) {
  if (!op.getIgnoreAttr())
    return s.make<arith::ConstantOp>(s.builder.getBoolAttr(false));
  return s.make<arith::CmpIOp>(arith::CmpIPredicate::eq, label,
                               s.make<arith::ConstantOp>(op.getIgnoreAttr()));
}

void CrossEntropy::checkTargets() {
  Value count = l.scalars.make<arith::IndexCastOp>(l.builder.getI64Type(),
                                                   l.getSizeValue(classes));
  l.requireOfAll(target,
                 "has a target out of range for " + l.sizes.describe({0, dim}),
                 [&](Scalars &s, ValueRange x) {
                   return s.either(isIgnored(s, x[0]),
                                   s.make<arith::CmpIOp>(
                                       arith::CmpIPredicate::ult, x[0], count));
                 });
}

/// For each row, the sum of `term` times the weight of the class. Picking the
/// target's term by a comparison keeps the kernel vectorised.
View CrossEntropy::sumOverClasses(SmallVector<View, 4> inputs, bool onlyTarget,
                                  Body term) {
  size_t count = inputs.size();
  inputs.push_back(target);
  if (op.getWeight())
    inputs.push_back(l.operand(2));
  return l.sum(
      inputs, rows, join(rows, {classes}), [&](Scalars &s, ValueRange x) {
        Value label = x[count], weighted = term(s, x.take_front(count));
        if (op.getWeight())
          weighted = s.mul(weighted, x.back());
        Value counts = s.negate(isIgnored(s, label));
        if (onlyTarget)
          counts = s.both(
              counts, s.make<arith::CmpIOp>(
                          arith::CmpIPredicate::eq, label,
                          l.getPosition(s, join(rows, {classes}), {classes})));
        return s.select(counts, weighted, s.constant(0.0));
      });
}

View CrossEntropy::findLosses() {
  View input = l.operand(0), shift, logTotal;
  std::tie(shift, logTotal) =
      findLogSumExp(l, input, rows, join(rows, {classes}));
  auto sumLosses = [&](bool onlyTarget) {
    return sumOverClasses({input, shift, logTotal}, onlyTarget,
                          [](Scalars &s, ValueRange x) {
                            return s.sub(x[2], s.sub(x[0], x[1]));
                          });
  };
  View losses = sumLosses(/*onlyTarget=*/true);
  double smoothing = op.getSmoothing().convertToDouble();
  if (smoothing == 0)
    return losses;
  Scalars &outer = l.scalars;
  Value share = outer.div(outer.constant(smoothing),
                          outer.fromIndex(l.getSizeValue(classes)));
  return l.map({losses, sumLosses(/*onlyTarget=*/false)}, rows, outer.type,
               [&](Scalars &s, ValueRange x) {
                 return s.add(s.mul(x[0], s.constant(1 - smoothing)),
                              s.mul(x[1], share));
               });
}

Value CrossEntropy::lower() {
  checkTargets();
  View losses = findLosses();
  if (!op.getMean() && !op.getSum())
    return l.toResult(losses);
  View total = l.sum(losses, {}, rows);
  if (op.getSum())
    return l.toResult(total);

  View weights =
      op.getWeight()
          ? sumOverClasses(
                {}, /*onlyTarget=*/true,
                [](Scalars &s, ValueRange) { return s.constant(1.0); })
          : l.map(target, rows, l.scalars.type, [&](Scalars &s, ValueRange x) {
              return s.select(isIgnored(s, x[0]), s.constant(0.0),
                              s.constant(1.0));
            });
  return l.toResult(
      l.map({total, l.sum(weights, {}, rows)}, {}, l.scalars.type,
            [](Scalars &s, ValueRange x) { return s.div(x[0], x[1]); }));
}

void named::addLayerLowerings(Lowerings &table) {
  table.add<AttentionOp>(lowerAttention);
  table.add<CrossEntropyOp>([](OpLowering &l, CrossEntropyOp op) {
    OpLowering onFloats = l.withResultElement();
    return CrossEntropy(onFloats, op).lower();
  });
}
