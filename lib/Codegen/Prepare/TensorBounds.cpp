// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The checks of tensor and linalg ops. The conversion has compared the sizes of
// tensors that an op's signature puts on one axis.

#include "OpChecker.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::named;
using Predicate = arith::CmpIPredicate;

template <typename InsertOp>
static void checkInsertSlice(OpChecker &c, InsertOp write) {
  c.checkSlice(write.getDest());
  llvm::SmallBitVector dropped = write.getDroppedDims();
  unsigned dim = 0;
  for (auto [position, size] : llvm::enumerate(write.getMixedSizes()))
    if (!dropped[position])
      c.require(Predicate::eq, c.b.getSize(write.getSource(), dim++),
                c.b.get(size),
                "needs its source to have the sizes of the slice");
}

static void checkElementwise(OpChecker &c) {
  for (Value operand : c.op->getOperands()) {
    if (!isa<TensorType>(operand.getType()))
      continue;
    c.checkResultSizes(operand);
    c.checkSameSizes(operand, c.op->getOperands().back());
  }
}

static void checkConcat(OpChecker &c, tensor::ConcatOp concat) {
  SmallVector<Value> sizes = c.b.getSizes(concat.getInputs().front());
  for (Value part : concat.getInputs().drop_front()) {
    for (auto [dim, size, own] : llvm::enumerate(sizes, c.b.getSizes(part))) {
      if (dim == concat.getDim())
        size = c.b.make<arith::AddIOp>(size, own);
      else
        c.require(Predicate::eq, size, own, "has operands whose sizes differ");
    }
  }
  for (auto [dim, size] : llvm::enumerate(sizes))
    c.checkResultSize(dim, size);
}

/// Upstream also runs the body of `pad` for the places that the source fills,
/// where its checks need not hold.
static void skipInterior(CheckBuilder &b, tensor::PadOp pad) {
  TypedAttr zero = b.getZeroAttr(pad.getType().getElementType());
  if (pad.getConstantPaddingValue() || !zero)
    return;
  Block *body = pad.getBody();
  Operation *first = &body->front(), *yield = body->getTerminator();
  b.setInsertionPointToStart(body);
  Value isPadding = arith::ConstantOp::create(b, b.getBoolAttr(false));
  for (auto [dim, index, low] :
       llvm::enumerate(body->getArguments(), pad.getMixedLowPad()))
    isPadding =
        b.either(isPadding, b.compare(Predicate::uge,
                                      b.make<arith::SubIOp>(index, b.get(low)),
                                      b.getSize(pad.getSource(), dim)));
  auto branch = scf::IfOp::create(b, zero.getType(), isPadding, true);
  Block *then = branch.thenBlock();
  then->getOperations().splice(then->end(), body->getOperations(),
                               first->getIterator(), yield->getIterator());
  b.setInsertionPointToEnd(then);
  scf::YieldOp::create(b, yield->getOperands());
  b.setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(b, arith::ConstantOp::create(b, zero).getResult());
  yield->setOperands(branch.getResults());
}

static void checkPad(OpChecker &c, tensor::PadOp pad) {
  CheckBuilder &b = c.b;
  for (auto [dim, low, high] :
       llvm::enumerate(pad.getMixedLowPad(), pad.getMixedHighPad())) {
    Value size = b.getSize(pad.getSource(), dim);
    for (Value amount : {b.get(low), b.get(high)}) {
      c.require(Predicate::sge, amount, b.constant(0),
                "needs padding of 0 or more for dimension " + Twine(dim));
      size = b.make<arith::AddIOp>(size, amount);
      c.require(Predicate::sge, size, b.constant(0),
                "has a size that overflows");
    }
    c.checkResultSize(dim, size);
  }
  skipInterior(b, pad);
}

/// Checks `expr` for each value of the loops that it uses, ahead of the op,
/// which reads its operands before its body runs.
static void checkAccess(OpChecker &c, AffineExpr expr, ArrayRef<Value> counts,
                        Value isEmpty, Value size, const Twine &text) {
  CheckBuilder &b = c.b;
  SmallVector<OpFoldResult> ends;
  for (auto [loop, count] : llvm::enumerate(counts))
    ends.push_back(b.make<arith::SelectOp>(
        isEmpty, b.constant(0),
        expr.isFunctionOfDim(loop) ? count : b.constant(1)));
  OpBuilder::InsertionGuard guard(b);
  SmallVector<OpFoldResult> counters;
  if (!ends.empty()) {
    auto loops = scf::ForallOp::create(b, ends, ValueRange(), std::nullopt);
    b.setInsertionPointToStart(loops.getBody());
    counters = getAsOpFoldResult(loops.getInductionVars());
  }
  c.require(
      Predicate::ult,
      b.get(affine::makeComposedFoldedAffineApply(
          b, b.getLoc(), AffineMap::get(counts.size(), 0, expr), counters)),
      size, text);
}

static void checkLinalg(OpChecker &c, linalg::LinalgOp op) {
  CheckBuilder &b = c.b;
  auto forEachDim =
      [&](function_ref<void(OpOperand &, unsigned, AffineExpr)> visit) {
        for (OpOperand &operand : op->getOpOperands())
          for (auto [dim, expr] : llvm::enumerate(
                   op.getMatchingIndexingMap(&operand).getResults()))
            visit(operand, dim, expr);
      };
  // A signature takes a static size 1 to be broadcast.
  auto isPlainTensor = [](Type type) {
    auto shaped = dyn_cast<ShapedType>(type);
    return !shaped ||
           (isa<TensorType>(type) && !llvm::is_contained(shaped.getShape(), 1));
  };
  bool isCompared =
      !c.isLowered() && llvm::all_of(op->getOperandTypes(), isPlainTensor) &&
      llvm::all_of(op.getIndexingMapsArray(),
                   [](AffineMap map) { return map.isProjectedPermutation(); });
  SmallVector<Value> counts(op.getNumLoops());
  Value isEmpty = arith::ConstantOp::create(b, b.getBoolAttr(false));
  forEachDim([&](OpOperand &operand, unsigned dim, AffineExpr expr) {
    auto loop = dyn_cast<AffineDimExpr>(expr);
    if (!loop || isCompared)
      return;
    Value size = b.getSize(operand.get(), dim);
    if (Value &count = counts[loop.getPosition()]; !count)
      isEmpty = b.either(isEmpty, b.isZero(count = size));
    else
      c.require(Predicate::eq, count, size, "has operands whose sizes differ");
  });

  forEachDim([&](OpOperand &operand, unsigned dim, AffineExpr expr) {
    if (isa<AffineDimExpr>(expr))
      return;
    std::string which =
        c.isLowered()
            ? "an operand"
            : "operand #" + std::to_string(operand.getOperandNumber());
    checkAccess(c, expr, counts, isEmpty, b.getSize(operand.get(), dim),
                "has an index out of range for dimension " + Twine(dim) +
                    " of " + which);
  });
}

/// With `isExact`, the tiles hold no padding.
template <typename Op>
static void checkTiles(OpChecker &c, Op op, Value plain, Value packed,
                       bool isExact) {
  CheckBuilder &b = c.b;
  SmallVector<Value> sizes = b.getSizes(plain), outer = b.getSizes(packed);
  SmallVector<Value> inner(llvm::drop_begin(outer, sizes.size()));
  outer.truncate(sizes.size());
  if (!op.getOuterDimsPerm().empty())
    applyPermutationToVector(outer,
                             invertPermutationVector(op.getOuterDimsPerm()));
  for (auto [dim, size] : llvm::enumerate(sizes))
    if (!llvm::is_contained(op.getInnerDimsPos(), int64_t(dim)))
      c.require(Predicate::eq, size, outer[dim],
                "has operands whose sizes differ");
  for (auto [dim, tile, points] :
       llvm::zip_equal(op.getInnerDimsPos(), op.getMixedTiles(), inner)) {
    c.require(Predicate::eq, points, b.get(tile),
              "needs the packed tensor to have the sizes of its tiles");
    c.require(isExact ? Predicate::eq : Predicate::ule, sizes[dim],
              c.multiply({outer[dim], points}),
              "has tiles that do not fit dimension " + Twine(dim));
  }
}

/// Whether the cast changes only the signedness of integers, as the
/// conversion's own do.
static bool changesSignedness(UnrealizedConversionCastOp op) {
  auto toSignless = [](Type type) {
    return type.replace([](IntegerType integer) {
      return IntegerType::get(integer.getContext(), integer.getWidth());
    });
  };
  return llvm::equal(llvm::map_range(op.getOperandTypes(), toSignless),
                     llvm::map_range(op.getResultTypes(), toSignless));
}

bool named::checkTensorOp(OpChecker &c) {
  using namespace tensor;
  bool isKnown = true;
  llvm::TypeSwitch<Operation *>(c.op)
      .Case([&](ExtractOp read) {
        c.checkIndices(read.getTensor(), read.getIndices());
      })
      .Case([&](InsertOp write) {
        c.checkIndices(write.getDest(), write.getIndices());
      })
      .Case([&](DimOp dim) { c.checkDim(dim.getSource(), dim.getIndex()); })
      .Case([&](ExtractSliceOp read) { c.checkSlice(read.getSource()); })
      .Case<InsertSliceOp, ParallelInsertSliceOp>(
          [&](auto write) { checkInsertSlice(c, write); })
      .Case([&](CastOp cast) { c.checkResultSizes(cast.getSource()); })
      .Case([&](ConcatOp concat) { checkConcat(c, concat); })
      .Case([&](ExpandShapeOp expand) { c.checkExpand(expand); })
      .Case([&](ReshapeOp) { c.checkDynamicReshape<ExtractOp>(); })
      .Case([&](PadOp pad) { checkPad(c, pad); })
      .Case([&](linalg::LinalgOp op) { checkLinalg(c, op); })
      .Case([&](linalg::SoftmaxOp softmax) {
        c.checkSameSizes(softmax.getInput(), softmax.getOutput());
      })
      .Case([&](linalg::PackOp pack) {
        checkTiles(c, pack, pack.getSource(), pack.getDest(),
                   /*isExact=*/!pack.getPaddingValue());
      })
      .Case([&](linalg::UnPackOp unpack) {
        checkTiles(c, unpack, unpack.getDest(), unpack.getSource(),
                   /*isExact=*/false);
      })
      .Case([&](UnrealizedConversionCastOp cast) {
        isKnown = changesSignedness(cast);
      })
      .Default([&](Operation *op) {
        if (OpTrait::hasElementwiseMappableTraits(op) &&
            op->getNumResults() != 0 &&
            isa<TensorType>(op->getResultTypes()[0]))
          return checkElementwise(c);
        isKnown = isa<BitcastOp, CollapseShapeOp, EmptyOp, FromElementsOp,
                      GenerateOp, RankOp, SplatOp>(op);
      });
  return isKnown;
}
