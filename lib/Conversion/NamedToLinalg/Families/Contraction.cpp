// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the ops that sum over pairs of dimensions.

#include "Contraction.h"
#include "Norms.h"
#include "named/Dialect/Named/IR/ContractionOps.h"
#include "named/Rules/Families/Contraction.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::named;

static View multiply(OpLowering &l, ArrayRef<View> factors) {
  return l.sum(factors,
               [](Scalars &s, ValueRange x) { return s.mul(x[0], x[1]); });
}

static Value lowerAddmm(OpLowering &l, AddmmOp op) {
  SmallVector<View, 3> operands = l.operands();
  SmallVector<View, 2> terms{multiply(l, ArrayRef(operands).drop_front())};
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

static Value measureDifferences(OpLowering &l, double p) {
  return lowerNorm(
      l, l.operands(), p == 0 ? 1 : p, [&](Scalars &s, ValueRange x) {
        Value gap = s.sub(x[0], x[1]);
        return p == 0 ? s.min(s.make<math::CeilOp>(s.abs(gap)), s.constant(1.0))
                      : gap;
      });
}

/// The square of a distance is x.x + y.y - 2 x.y.
static Value measureByProduct(OpLowering &l) {
  SmallVector<View, 3> operands = l.operands(), terms;
  for (const View &points : operands) {
    Axes loops = getLoops(points), rows = loops;
    llvm::erase_if(rows, [&](unsigned axis) {
      return llvm::is_contained(l.innerAxes(), axis);
    });
    auto addSquare = [](Scalars &s, ValueRange x) -> SmallVector<Value, 2> {
      return {s.add(x[1], s.mul(x[0], x[0]))};
    };
    terms.push_back(l.generic(points, l.fill(rows, l.scalars.constant(0.0)),
                              loops, addSquare)
                        .front());
  }
  terms.push_back(multiply(l, operands));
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
    return measureByProduct(l);

  bool isKnown = true;
  Value rows = l.index(0);
  for (const ResultDim &dim :
       ArrayRef(l.signature.results.front()).take_back(2)) {
    std::optional<int64_t> size =
        getConstantIntValue(l.getSize(dim.index.axis));
    if (size > kMaxRowsByDifferences)
      return measureByProduct(l);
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
  scf::YieldOp::create(l.builder, l.loc, l.castTo(measureByProduct(l), type));
  l.builder.setInsertionPointToStart(choice.elseBlock());
  scf::YieldOp::create(l.builder, l.loc,
                       l.castTo(measureDifferences(l, p), type));
  return choice.getResult(0);
}

void named::addProductLowerings(LoweringTable &table) {
  table.add<MatmulOp, TensordotOp>([](OpLowering &l, Operation *) {
    return l.toResult(multiply(l, l.operands()));
  });
  table.add<EinsumOp>([](OpLowering &l, EinsumOp) {
    return l.toResult(contract(l, l.operands()));
  });
  table.add<AddmmOp>(lowerAddmm);
  table.add<CdistOp>(lowerCdist);
}
