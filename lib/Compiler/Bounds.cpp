// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// What keeps each op in bounds. Upstream's RuntimeVerifiableOpInterface cannot
// serve: it asserts in place, lets products overflow, and knows no reshapes.

#include "Compiler/Bounds.h"

#include "Codegen/Common/Passes.h"
#include "Compiler/Checks.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "llvm/ADT/SmallBitVector.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::named;
using Predicate = arith::CmpIPredicate;

constexpr StringLiteral kMark = "check_bounds_as";

namespace {
/// Builds the checks of one op. Unsigned comparisons also refuse negatives.
class OpChecker {
public:
  OpChecker(Operation *op, StringRef name, bool isCalledInParallel)
      : op(op), name(name), isCalledInParallel(isCalledInParallel),
        b(op->getLoc(), op) {
    if (isa<scf::InParallelOp>(op->getParentOp()))
      b.setInsertionPoint(op->getParentOp());
  }

  void run();

private:
  Value constant(int64_t n) { return arith::ConstantIndexOp::create(b, n); }
  Value get(OpFoldResult n) {
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), n);
  }
  template <typename Op, typename... Operands>
  Value make(Operands... operands) {
    return b.createOrFold<Op>(operands...);
  }
  Value isZero(Value n) {
    return make<arith::CmpIOp>(Predicate::eq, n, constant(0));
  }
  /// The guard of divisions knows this form, and adds no assert.
  Value oneIfZero(Value n) {
    return make<arith::SelectOp>(isZero(n), constant(1), n);
  }
  void require(Predicate predicate, Value lhs, Value rhs, const Twine &text,
               Value unless = nullptr) {
    if (!isCalledInParallel)
      placeCheck(b, {predicate, lhs, rhs, ("'" + name + "' op " + text).str(),
                     unless});
  }
  /// Whether no signature has made the conversion compare the op's sizes.
  bool isLowered() { return name != op->getName().getStringRef(); }

  void checkIndices(Value tensor, ValueRange indices);
  void checkSlice(Value whole);
  void checkInserted(Value part, const llvm::SmallBitVector &dropped);
  void checkResultSize(unsigned dim, Value size);
  void checkProduct(ArrayRef<Value> sizes, Value total);
  void checkExpand(tensor::ExpandShapeOp expand);
  void checkReshape(tensor::ReshapeOp reshape);
  void checkPad(tensor::PadOp pad);
  void checkLinalg(linalg::LinalgOp linalgOp);
  Value findExtreme(AffineExpr expr, ArrayRef<Value> counts, bool isGreatest);

  Operation *op;
  StringRef name;
  bool isCalledInParallel;
  ImplicitLocOpBuilder b;
};
} // namespace

void OpChecker::checkIndices(Value tensor, ValueRange indices) {
  for (auto [dim, index] : llvm::enumerate(indices))
    require(Predicate::ult, index, traceSize(b, tensor, dim),
            "has an index out of range for dimension " + Twine(dim));
}

void OpChecker::checkSlice(Value whole) {
  auto slice = cast<OffsetSizeAndStrideOpInterface>(op);
  for (auto [dim, start, count, step] :
       llvm::enumerate(slice.getMixedOffsets(), slice.getMixedSizes(),
                       slice.getMixedStrides())) {
    std::string text =
        "has a range that leaves dimension " + std::to_string(dim);
    Value offset = get(start), size = get(count), stride = get(step);
    Value limit = traceSize(b, whole, dim), isEmpty = isZero(size);
    require(Predicate::sge, size, constant(0), "needs sizes of 0 or more");
    require(Predicate::ult, offset, limit, text, isEmpty);
    if (isOneInteger(size))
      continue;
    // Counts the elements that fit, since the last index may overflow.
    Value one = constant(1), zero = constant(0);
    Value isBackward = make<arith::CmpIOp>(Predicate::slt, stride, zero);
    Value room = make<arith::SelectOp>(
        isBackward, offset,
        make<arith::SubIOp>(make<arith::SubIOp>(limit, one), offset));
    Value distance = make<arith::SelectOp>(
        isBackward, make<arith::SubIOp>(zero, stride), stride);
    Value most = make<arith::AddIOp>(
        make<arith::DivUIOp>(room, oneIfZero(distance)), one);
    require(Predicate::ule, size, most, text,
            make<arith::OrIOp>(isEmpty, isZero(stride)));
  }
}

void OpChecker::checkInserted(Value part, const llvm::SmallBitVector &dropped) {
  unsigned dim = 0;
  for (auto [position, size] : llvm::enumerate(
           cast<OffsetSizeAndStrideOpInterface>(op).getMixedSizes()))
    if (!dropped[position])
      require(Predicate::eq, traceSize(b, part, dim++), get(size),
              "needs its source to have the sizes of the slice");
}

void OpChecker::checkResultSize(unsigned dim, Value size) {
  auto type = cast<ShapedType>(op->getResult(0).getType());
  if (!type.isDynamicDim(dim))
    require(Predicate::eq, size, constant(type.getDimSize(dim)),
            "needs dimension " + Twine(dim) +
                " to have the size that the result type gives");
}

void OpChecker::checkProduct(ArrayRef<Value> sizes, Value total) {
  Value product = constant(1), withoutZeros = product;
  Value largest = constant(std::numeric_limits<int64_t>::max());
  for (Value size : sizes) {
    require(Predicate::sge, size, constant(0), "needs sizes of 0 or more");
    require(Predicate::ule, size,
            make<arith::DivUIOp>(largest, oneIfZero(withoutZeros)),
            "has sizes whose product overflows");
    product = make<arith::MulIOp>(product, size);
    withoutZeros = make<arith::MulIOp>(withoutZeros, oneIfZero(size));
  }
  require(Predicate::eq, total, product,
          "needs the new sizes to hold as many elements as the old");
}

void OpChecker::checkExpand(tensor::ExpandShapeOp expand) {
  SmallVector<OpFoldResult> shape = expand.getMixedOutputShape();
  for (auto [dim, group] : llvm::enumerate(expand.getReassociationIndices())) {
    SmallVector<Value> sizes;
    for (int64_t part : group)
      checkResultSize(part, sizes.emplace_back(get(shape[part])));
    checkProduct(sizes, traceSize(b, expand.getSrc(), dim));
  }
}

void OpChecker::checkReshape(tensor::ReshapeOp reshape) {
  Value total = constant(1), source = reshape.getSource();
  for (int64_t dim : llvm::seq(cast<ShapedType>(source.getType()).getRank()))
    total = make<arith::MulIOp>(total, traceSize(b, source, dim));
  SmallVector<Value> sizes;
  for (int64_t dim : llvm::seq(reshape.getResultType().getRank())) {
    Value index = constant(dim);
    Value size = make<tensor::ExtractOp>(reshape.getShape(), ValueRange(index));
    checkResultSize(dim, sizes.emplace_back(getValueOrCreateCastToIndexLike(
                             b, b.getLoc(), b.getIndexType(), size)));
  }
  checkProduct(sizes, total);
}

void OpChecker::checkPad(tensor::PadOp pad) {
  for (auto [dim, low, high] :
       llvm::enumerate(pad.getMixedLowPad(), pad.getMixedHighPad())) {
    Value size = traceSize(b, pad.getSource(), dim);
    for (Value amount : {get(low), get(high)}) {
      require(Predicate::sge, amount, constant(0),
              "needs padding of 0 or more for dimension " + Twine(dim));
      size = make<arith::AddIOp>(size, amount);
      require(Predicate::sge, size, constant(0), "has a size that overflows");
    }
    checkResultSize(dim, size);
  }
}

/// Whether `expr` only rises or only falls with each loop, and uses it once.
static bool isMonotonic(AffineExpr expr, DenseSet<AffineExpr> &seen) {
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return isa<AffineConstantExpr>(expr) || seen.insert(expr).second;
  auto factor = dyn_cast<AffineConstantExpr>(binary.getRHS());
  AffineExprKind kind = expr.getKind();
  return (kind == AffineExprKind::Add ||
          (kind == AffineExprKind::Mul && factor)) &&
         isMonotonic(binary.getLHS(), seen) &&
         isMonotonic(binary.getRHS(), seen);
}

Value OpChecker::findExtreme(AffineExpr expr, ArrayRef<Value> counts,
                             bool isGreatest) {
  if (auto known = dyn_cast<AffineConstantExpr>(expr))
    return constant(known.getValue());
  if (auto loop = dyn_cast<AffineDimExpr>(expr))
    return isGreatest
               ? make<arith::SubIOp>(counts[loop.getPosition()], constant(1))
               : constant(0);
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Value rhs = findExtreme(binary.getRHS(), counts, isGreatest);
  if (expr.getKind() == AffineExprKind::Add)
    return make<arith::AddIOp>(findExtreme(binary.getLHS(), counts, isGreatest),
                               rhs);
  bool flips = cast<AffineConstantExpr>(binary.getRHS()).getValue() < 0;
  return make<arith::MulIOp>(
      findExtreme(binary.getLHS(), counts, isGreatest != flips), rhs);
}

void OpChecker::checkLinalg(linalg::LinalgOp linalgOp) {
  auto forEachDim =
      [&](function_ref<void(OpOperand &, unsigned, AffineExpr)> visit) {
        for (OpOperand &operand : op->getOpOperands())
          for (auto [dim, expr] : llvm::enumerate(
                   linalgOp.getMatchingIndexingMap(&operand).getResults()))
            visit(operand, dim, expr);
      };
  SmallVector<Value> counts(linalgOp.getNumLoops());
  Value isEmpty = arith::ConstantOp::create(b, b.getBoolAttr(false));
  forEachDim([&](OpOperand &operand, unsigned dim, AffineExpr expr) {
    auto loop = dyn_cast<AffineDimExpr>(expr);
    if (!loop)
      return;
    Value size = traceSize(b, operand.get(), dim);
    if (Value &count = counts[loop.getPosition()]; !count)
      isEmpty = make<arith::OrIOp>(isEmpty, isZero(count = size));
    else if (isLowered())
      // In place, as the conversion compares those of every other op.
      placeCheck(b, {Predicate::eq, count, size,
                     "'" + name.str() + "' op has operands whose sizes differ",
                     nullptr, /*isInPlace=*/true});
  });

  forEachDim([&](OpOperand &operand, unsigned dim, AffineExpr expr) {
    if (isa<AffineDimExpr>(expr))
      return;
    std::string text = "has an index out of range for dimension " +
                       std::to_string(dim) + " of ";
    text += isLowered()
                ? "an operand"
                : "operand #" + std::to_string(operand.getOperandNumber());
    Value size = traceSize(b, operand.get(), dim);
    if (DenseSet<AffineExpr> seen; isMonotonic(expr, seen)) {
      for (bool isGreatest : {true, false})
        require(Predicate::ult, findExtreme(expr, counts, isGreatest), size,
                text, isEmpty);
      return;
    }
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(linalgOp.getBlock());
    SmallVector<OpFoldResult> indices;
    for (size_t loop : llvm::seq(counts.size()))
      indices.push_back(linalg::IndexOp::create(b, loop).getResult());
    require(Predicate::ult,
            affine::makeComposedAffineApply(b, b.getLoc(), expr, indices), size,
            text);
  });
}

void OpChecker::run() {
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](tensor::ExtractOp read) {
        checkIndices(read.getTensor(), read.getIndices());
      })
      .Case([&](tensor::InsertOp write) {
        checkIndices(write.getDest(), write.getIndices());
      })
      .Case([&](tensor::DimOp dim) {
        require(Predicate::ult, dim.getIndex(),
                constant(dim.getSource().getType().getRank()),
                "needs a dimension below the rank");
      })
      .Case([&](tensor::ExtractSliceOp read) { checkSlice(read.getSource()); })
      .Case<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(
          [&](auto write) {
            checkSlice(write.getDest());
            checkInserted(write.getSource(), write.getDroppedDims());
          })
      .Case([&](tensor::CastOp cast) {
        for (int64_t dim : llvm::seq(cast.getType().getRank()))
          checkResultSize(dim, traceSize(b, cast.getSource(), dim));
      })
      .Case([&](tensor::ExpandShapeOp expand) { checkExpand(expand); })
      .Case([&](tensor::ReshapeOp reshape) { checkReshape(reshape); })
      .Case([&](tensor::PadOp pad) { checkPad(pad); })
      .Case([&](linalg::LinalgOp linalgOp) { checkLinalg(linalgOp); });
}

void named::markForBoundsChecks(Operation *op, StringAttr writtenName) {
  if (isa_and_present<linalg::LinalgDialect, tensor::TensorDialect>(
          op->getDialect()))
    op->setDiscardableAttr(kMark, writtenName);
}

/// An assert in one of these would take the threads from its caller's loop.
static DenseSet<Operation *> findParallelCallees(ModuleOp module) {
  SymbolTableCollection symbols;
  DenseSet<Operation *> callees;
  SmallVector<Operation *> pending;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (!isParallel(op))
      return WalkResult::advance();
    pending.push_back(op);
    return WalkResult::skip();
  });
  while (!pending.empty())
    pending.pop_back_val()->walk([&](CallOpInterface call) {
      Operation *callee = call.resolveCallableInTable(&symbols);
      if (callee && callees.insert(callee).second)
        pending.push_back(callee);
    });
  return callees;
}

/// A later pass refuses the others.
static bool isRanked(Operation *op) {
  auto isUnranked = llvm::IsaPred<UnrankedTensorType, UnrankedMemRefType>;
  return llvm::none_of(op->getOperandTypes(), isUnranked) &&
         llvm::none_of(op->getResultTypes(), isUnranked);
}

namespace {

struct MarkBoundsPass : CodegenPass<MarkBoundsPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(MarkBoundsPass)
  static constexpr StringLiteral kName = "named-mark-bounds";

  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      markForBoundsChecks(op, op->getName().getIdentifier());
    });
  }
};

struct CheckBoundsPass : CodegenPass<CheckBoundsPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CheckBoundsPass)
  static constexpr StringLiteral kName = "named-check-bounds";

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<affine::AffineDialect, arith::ArithDialect,
                    cf::ControlFlowDialect, linalg::LinalgDialect,
                    scf::SCFDialect, tensor::TensorDialect>();
  }

  void runOnOperation() override {
    SmallVector<std::pair<Operation *, StringAttr>> marked;
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (auto name =
              dyn_cast_if_present<StringAttr>(op->removeDiscardableAttr(kMark)))
        marked.emplace_back(op, name);
    });
    if (marked.empty())
      return markAllAnalysesPreserved();
    DenseSet<Operation *> callees = findParallelCallees(getOperation());
    for (auto [op, name] : marked)
      if (Operation *function = op->getParentOfType<CallableOpInterface>();
          function && isRanked(op))
        OpChecker(op, name, callees.contains(function)).run();
  }
};

} // namespace

std::unique_ptr<Pass> named::createMarkBoundsPass() {
  return std::make_unique<MarkBoundsPass>();
}

std::unique_ptr<Pass> named::createCheckBoundsPass() {
  return std::make_unique<CheckBoundsPass>();
}
