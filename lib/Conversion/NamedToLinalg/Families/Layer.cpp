// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers normalisation, attention and losses.

#include "ElementChecks.h"
#include "Reductions.h"
#include "named/Dialect/Named/IR/LayerOps.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::named;

static Value identity(Scalars &, ValueRange x) { return x[0]; }

static Axes join(Axes axes, const Axes &more) {
  axes.append(more);
  return axes;
}

namespace {
/// Kernels along chosen axes, on the floats of an op's result whatever masks or
/// indices its last operand holds.
class FloatKernels {
public:
  explicit FloatKernels(OpLowering &l)
      : l(l),
        scalars(l.builder, l.loc, getElementTypeOrSelf(l.op->getResult(0))) {}

  /// The elements are of `type`, or else of the compute type.
  View map(ArrayRef<View> inputs, const Axes &axes, Body body,
           Type type = nullptr) {
    return l.map(inputs, axes, type ? type : scalars.type,
                 [&](Scalars &inner, ValueRange x) {
                   Scalars s(inner.builder, inner.loc, scalars.element);
                   return body(s, x);
                 });
  }

  View sum(ArrayRef<View> inputs, const Axes &kept, const Axes &over,
           Body term) {
    return fold(inputs, kept, over, scalars.constant(0.0), &Scalars::add, term);
  }

  View max(const View &input, const Axes &kept, const Axes &over) {
    return fold(input, kept, over, scalars.extreme(/*greatest=*/false),
                &Scalars::looseMax, identity);
  }

  OpLowering &l;
  Scalars scalars;

private:
  View fold(ArrayRef<View> inputs, const Axes &kept, const Axes &over,
            Value init, Value (Scalars::*combine)(Value, Value), Body term) {
    auto step = [&](Scalars &inner, ValueRange x) -> SmallVector<Value, 2> {
      Scalars s(inner.builder, inner.loc, scalars.element);
      return {(s.*combine)(x.back(), term(s, x.drop_back()))};
    };
    return l.generic(inputs, l.fill(kept, init), join(kept, over), step)
        .front();
  }
};
} // namespace

//===----------------------------------------------------------------------===//
// Normalisation
//===----------------------------------------------------------------------===//

static Value invertDeviation(Scalars &s, Value variance, const APFloat &eps) {
  Value padded = s.add(variance, s.constant(eps.convertToDouble()));
  return s.div(s.constant(1.0), s.make<math::SqrtOp>(padded));
}

/// `views` are the input, its mean, the inverse of its deviation, and perhaps a
/// weight and a bias.
static Value normalize(OpLowering &l, ArrayRef<View> views) {
  return l.toResult(l.mapToResult(views, [](Scalars &s, ValueRange x) {
    Value result = s.mul(s.sub(x[0], x[1]), x[2]);
    if (x.size() > 3)
      result = s.mul(result, x[3]);
    return x.size() > 4 ? s.add(result, x[4]) : result;
  }));
}

static Value lowerLayerNorm(OpLowering &l, LayerNormOp op) {
  SmallVector<View, 3> views = l.operands();
  View mean = findMean(l, views.front(), l.scalars.type);
  Value count = countTerms(l);
  View scale =
      l.map(sumSquares(l, views.front(), mean), l.outerAxes(), l.scalars.type,
            [&](Scalars &s, ValueRange x) {
              return invertDeviation(s, s.div(x[0], count), op.getEps());
            });
  views.insert(views.begin() + 1, {mean, scale});
  return normalize(l, views);
}

static Value lowerBatchNorm(OpLowering &l, BatchNormOp op) {
  SmallVector<View, 3> views = l.operands();
  views[2] = l.map(views[2], getLoops(views[2]), l.scalars.type,
                   [&](Scalars &s, ValueRange x) {
                     return invertDeviation(s, x[0], op.getEps());
                   });
  return normalize(l, views);
}

//===----------------------------------------------------------------------===//
// Attention
//===----------------------------------------------------------------------===//

static Value multiply(Scalars &s, ValueRange x) { return s.mul(x[0], x[1]); }

/// What an element of a mask adds to a score.
static Value getBias(Scalars &s, Value mask) {
  if (mask.getType().isInteger(1))
    return s.select(mask, s.constant(0.0), s.extreme(/*greatest=*/false));
  return Scalars(s.builder, s.loc, mask.getType()).convert(mask, s.type);
}

/// The scaled and masked products of queries and keys, over `rows` and `keys`.
static View findScores(FloatKernels &kernels, AttentionOp op, const Axes &rows,
                       unsigned keys) {
  OpLowering &l = kernels.l;
  ArrayRef<Index> query = l.signature.operands.front();
  unsigned queries = query[query.size() - 2].axis, features = query.back().axis;
  Scalars &outer = kernels.scalars;
  Value one = outer.constant(1.0), scale;
  if (op.getScaleAttr())
    scale = outer.constant(op.getScaleAttr());
  else // Without features, the scores are 0 rather than NaN.
    scale = outer.div(one, outer.make<math::SqrtOp>(outer.max(
                               toFloat(outer, l.getSizeValue(features)), one)));

  Axes axes = join(rows, {keys});
  SmallVector<View, 2> inputs{
      kernels.sum({l.operand(0), l.operand(1)}, axes, {features}, multiply)};
  if (op.getMask())
    inputs.push_back(l.operand(3));
  return kernels.map(inputs, axes, [&](Scalars &s, ValueRange x) {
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

static Value lowerAttention(OpLowering &l, AttentionOp op) {
  FloatKernels kernels(l);
  ArrayRef<Index> value = l.signature.operands[2];
  unsigned keys = value[value.size() - 2].axis;
  Axes rows = l.resultAxes();
  llvm::erase(rows, value.back().axis);
  View scores = findScores(kernels, op, rows, keys);

  // A query that sees no key gets weights of 0, and so a result of 0.
  View shift = kernels.map(
      kernels.max(scores, rows, {keys}), rows, [](Scalars &s, ValueRange x) {
        Value least = s.extreme(/*greatest=*/false);
        return s.select(s.compare(Relation::Eq, x[0], least), s.constant(0.0),
                        x[0]);
      });
  // In the type of the values, so that their product can use tensor cores.
  Type element = kernels.scalars.element;
  View weights = kernels.map(
      {scores, shift}, join(rows, {keys}),
      [](Scalars &s, ValueRange x) {
        return s.make<math::ExpOp>(s.sub(x[0], x[1]));
      },
      element);
  // Any other sum is at least 1, the weight of the greatest score.
  View scale = kernels.map(kernels.sum(weights, rows, {keys}, identity), rows,
                           [](Scalars &s, ValueRange x) {
                             Value one = s.constant(1.0);
                             return s.div(one, s.max(x[0], one));
                           });
  View totals =
      kernels.sum({weights, l.operand(2)}, l.resultAxes(), {keys}, multiply);
  return l.toResult(
      kernels.map({totals, scale}, l.resultAxes(), multiply, element));
}

//===----------------------------------------------------------------------===//
// Losses
//===----------------------------------------------------------------------===//

static Value lowerMseLoss(OpLowering &l, MseLossOp op) {
  View squares = l.map(l.operands(), l.allAxes(), l.scalars.type,
                       [](Scalars &s, ValueRange x) {
                         Value gap = s.sub(x[0], x[1]);
                         return s.mul(gap, gap);
                       });
  if (op.getMean())
    return l.toResult(findMean(l, squares, l.scalars.element));
  return l.toResult(op.getSum() ? l.sum(squares, identity) : squares);
}

namespace {
class CrossEntropy {
public:
  CrossEntropy(OpLowering &l, CrossEntropyOp op)
      : l(l), op(op), kernels(l), dim(DimRef::from(op.getDims()[0]).position),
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
  FloatKernels kernels;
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
  requireOfAll(l, target,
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
  return kernels.sum(inputs, rows, {classes}, [&](Scalars &s, ValueRange x) {
    Value label = x[count], weighted = term(s, x.take_front(count));
    if (op.getWeight())
      weighted = s.mul(weighted, x.back());
    Value counts = s.negate(isIgnored(s, label));
    if (onlyTarget)
      counts = s.both(counts,
                      s.make<arith::CmpIOp>(
                          arith::CmpIPredicate::eq, label,
                          l.getPosition(s, join(rows, {classes}), {classes})));
    return s.select(counts, weighted, s.constant(0.0));
  });
}

View CrossEntropy::findLosses() {
  View input = l.operand(0), shift = kernels.max(input, rows, {classes});
  View total = kernels.sum({input, shift}, rows, {classes},
                           [](Scalars &s, ValueRange x) {
                             return s.make<math::ExpOp>(s.sub(x[0], x[1]));
                           });
  View logTotal = kernels.map(total, rows, [](Scalars &s, ValueRange x) {
    return s.make<math::LogOp>(x[0]);
  });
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
  Scalars &outer = kernels.scalars;
  Value share = outer.div(outer.constant(smoothing),
                          toFloat(outer, l.getSizeValue(classes)));
  return kernels.map({losses, sumLosses(/*onlyTarget=*/false)}, rows,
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
  View total = kernels.sum(losses, {}, rows, identity);
  if (op.getSum())
    return l.toResult(total);

  View weights = op.getWeight()
                     ? sumOverClasses({}, /*onlyTarget=*/true,
                                      [](Scalars &s, ValueRange) {
                                        return s.constant(1.0);
                                      })
                     : kernels.map(target, rows, [&](Scalars &s, ValueRange x) {
                         return s.select(isIgnored(s, x[0]), s.constant(0.0),
                                         s.constant(1.0));
                       });
  return l.toResult(
      kernels.map({total, kernels.sum(weights, {}, rows, identity)}, {},
                  [](Scalars &s, ValueRange x) { return s.div(x[0], x[1]); }));
}

void named::addLayerLowerings(LoweringTable &table) {
  table.add<AttentionOp>(lowerAttention);
  table.add<BatchNormOp>(lowerBatchNorm);
  table.add<CrossEntropyOp>([](OpLowering &l, CrossEntropyOp op) {
    return CrossEntropy(l, op).lower();
  });
  table.add<LayerNormOp>(lowerLayerNorm);
  table.add<MseLossOp>(lowerMseLoss);
}
