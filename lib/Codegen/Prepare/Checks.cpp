// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Builds checks, and hoists them out of loops. A failed check ends the call, so
// one that every iteration makes may as well fail before the loop.

#include "Checks.h"

#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/SmallBitVector.h"

using namespace mlir;
using namespace mlir::named;
using arith::CmpIPredicate;

/// The longest chain of ops that is followed from a check's operand.
constexpr unsigned kMaxDepth = 256;

Value CheckBuilder::get(OpFoldResult n) {
  return getValueOrCreateConstantIndexOp(*this, getLoc(), n);
}

/// An earlier tensor with the sizes of `value`, or `value` itself.
static Value findSameShape(Value value, unsigned &budget) {
  for (; budget != 0; --budget) {
    auto argument = dyn_cast<BlockArgument>(value);
    Operation *op =
        argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
    auto loop = dyn_cast<scf::ForOp>(op);
    auto filled = dyn_cast<DestinationStyleOpInterface>(op);
    if (auto forall = dyn_cast<scf::ForallOp>(op); forall && argument) {
      value = forall.getTiedOpOperand(argument)->get();
    } else if (loop && !argument) {
      BlockArgument carried =
          loop.getRegionIterArg(cast<OpResult>(value).getResultNumber());
      if (findSameShape(loop.getTiedLoopYieldedValue(carried)->get(), budget) !=
          carried)
        break;
      value = loop.getTiedLoopInit(carried)->get();
    } else if (filled && !argument) {
      value = filled.getTiedOpOperand(cast<OpResult>(value))->get();
    } else if (!argument && op->hasTrait<OpTrait::Elementwise>() &&
               llvm::all_equal(op->getOperandTypes())) {
      value = op->getOperand(0);
    } else {
      break;
    }
    if (budget == 0)
      break;
  }
  return value;
}

Value CheckBuilder::getSize(Value shaped, unsigned dim) {
  if (auto type = cast<ShapedType>(shaped.getType()); !type.isDynamicDim(dim))
    return constant(type.getDimSize(dim));
  for (unsigned budget = kMaxDepth; isa<TensorType>(shaped.getType());) {
    shaped = findSameShape(shaped, budget);
    auto carried = dyn_cast<BlockArgument>(shaped);
    auto loop = dyn_cast<scf::ForOp>(shaped.getParentBlock()->getParentOp());
    if (!carried || !loop ||
        findSameShape(loop.getTiedLoopYieldedValue(carried)->get(), budget) !=
            carried)
      break;
    shaped = loop.getTiedLoopInit(carried)->get();
  }
  OpFoldResult size;
  if (auto empty = shaped.getDefiningOp<tensor::EmptyOp>()) {
    size = empty.getMixedSizes()[dim];
  } else if (auto slice = shaped.getDefiningOp<tensor::ExtractSliceOp>()) {
    llvm::SmallBitVector kept = slice.getDroppedDims().flip();
    size = slice.getMixedSizes()[*std::next(kept.set_bits_begin(), dim)];
  }
  if (size)
    return get(size);
  return linalg::createOrFoldDimOp(*this, getLoc(), shaped, dim);
}

SmallVector<Value> CheckBuilder::getSizes(Value shaped) {
  return llvm::map_to_vector(
      llvm::seq<unsigned>(cast<ShapedType>(shaped.getType()).getRank()),
      [&](unsigned dim) { return getSize(shaped, dim); });
}

Value CheckBuilder::findExcess(Value offset, ArrayRef<Span> spans,
                               Value limit) {
  using namespace arith;
  Value zero = constant(0), one = constant(1);
  Value least = offset, greatest = offset, found = offset;
  for (auto [count, stride] : spans) {
    if (isOneInteger(count))
      continue;
    Value isBackward = compare(CmpIPredicate::slt, stride, zero);
    auto pick = [&](Value backward, Value forward) {
      return make<SelectOp>(isBackward, backward, forward);
    };
    // Counts the steps that fit, since the last index may overflow.
    Value room = pick(least, make<SubIOp>(make<SubIOp>(limit, one), greatest));
    Value distance = oneIfZero(pick(make<SubIOp>(zero, stride), stride));
    Value steps =
        make<MinUIOp>(make<SubIOp>(count, one),
                      make<AddIOp>(make<DivUIOp>(room, distance), one));
    Value end =
        make<AddIOp>(pick(least, greatest), make<MulIOp>(steps, stride));
    found =
        make<SelectOp>(compare(CmpIPredicate::ult, found, limit), end, found);
    least = pick(end, least);
    greatest = pick(greatest, end);
  }
  return found;
}

namespace {
/// The body of a loop op, as a function of its counters.
class LoopBody {
public:
  enum class Degree { Invariant, Linear, Other };

  explicit LoopBody(Operation *loop) : loop(loop) {}

  /// Whether the op runs its body once for each value of its counters.
  bool isCounted() const;
  /// Returns whether `check`, which is directly in the body, has been placed
  /// ahead of the loop.
  bool hoist(const Check &check, Location loc);

private:
  bool isInside(Value value) const {
    return loop->isAncestor(value.getParentBlock()->getParentOp());
  }
  std::optional<unsigned> getCounter(Value value) const;
  SmallVector<Range> getRanges(CheckBuilder &b) const;
  Degree getDegree(Value value, unsigned depth = 0);
  /// Computes `value`, whose degree is not `Other`, for these counters.
  Value evaluate(CheckBuilder &b, Value value, ArrayRef<Value> counters,
                 IRMapping &known) const;

  Operation *loop;
  DenseMap<Value, Degree> degrees;
  DenseSet<unsigned> usedCounters;
};
} // namespace

bool LoopBody::isCounted() const {
  if (auto serial = dyn_cast<scf::ForOp>(loop))
    return serial.getInductionVar().getType().isIndex() &&
           !serial.getUnsignedCmp();
  return isa<affine::AffineForOp, linalg::LinalgOp, scf::ForallOp,
             scf::ParallelOp, tensor::GenerateOp>(loop);
}

std::optional<unsigned> LoopBody::getCounter(Value value) const {
  if (auto index = value.getDefiningOp<linalg::IndexOp>())
    return index->getParentOp() == loop
               ? std::optional<unsigned>(index.getDim())
               : std::nullopt;
  auto argument = dyn_cast<BlockArgument>(value);
  auto loopLike = dyn_cast<LoopLikeOpInterface>(loop);
  if (argument &&
      (loopLike ? llvm::is_contained(*loopLike.getLoopInductionVars(), value)
                : isa<tensor::GenerateOp>(loop)))
    return argument.getArgNumber();
  return std::nullopt;
}

/// Each range's `size` is its end.
SmallVector<Range> LoopBody::getRanges(CheckBuilder &b) const {
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(loop))
    return linalgOp.createLoopRanges(b, b.getLoc());
  if (auto serial = dyn_cast<affine::AffineForOp>(loop))
    return {{lowerAffineLowerBound(serial, b), lowerAffineUpperBound(serial, b),
             b.getIndexAttr(serial.getStepAsInt())}};
  SmallVector<Range> ranges;
  if (auto generate = dyn_cast<tensor::GenerateOp>(loop)) {
    for (OpFoldResult size : getMixedValues(generate.getType().getShape(),
                                            generate.getDynamicExtents(), b))
      ranges.push_back({b.getIndexAttr(0), size, b.getIndexAttr(1)});
    return ranges;
  }
  auto loopLike = cast<LoopLikeOpInterface>(loop);
  SmallVector<OpFoldResult> starts = *loopLike.getLoopLowerBounds(),
                            ends = *loopLike.getLoopUpperBounds(),
                            steps = *loopLike.getLoopSteps();
  for (auto [start, end, step] : llvm::zip_equal(starts, ends, steps))
    ranges.push_back({start, end, step});
  return ranges;
}

static bool isLinear(AffineExpr expr) {
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  return !binary || ((expr.getKind() == AffineExprKind::Add ||
                      (expr.getKind() == AffineExprKind::Mul &&
                       isa<AffineConstantExpr>(binary.getRHS()))) &&
                     isLinear(binary.getLHS()) && isLinear(binary.getRHS()));
}

LoopBody::Degree LoopBody::getDegree(Value value, unsigned depth) {
  if (!isInside(value))
    return Degree::Invariant;
  if (std::optional<unsigned> counter = getCounter(value)) {
    usedCounters.insert(*counter);
    return Degree::Linear;
  }
  if (auto known = degrees.find(value); known != degrees.end())
    return known->second;
  // A copy runs even if the loop has no iteration.
  Operation *op = value.getDefiningOp();
  if (!op || depth > kMaxDepth || op->getNumRegions() != 0 || !isPure(op) ||
      isa<ShapedType>(value.getType()) ||
      isa<linalg::IndexOp, tensor::ExtractOp>(op))
    return Degree::Other;
  unsigned linear = 0;
  for (Value operand : op->getOperands()) {
    Degree degree = getDegree(operand, depth + 1);
    if (degree == Degree::Other)
      return degrees[value] = Degree::Other;
    linear += degree == Degree::Linear;
  }
  if (linear == 0)
    return degrees[value] = Degree::Invariant;
  auto apply = dyn_cast<affine::AffineApplyOp>(op);
  bool staysLinear = apply ? isLinear(apply.getAffineMap().getResult(0))
                           : isa<arith::AddIOp, arith::SubIOp>(op) ||
                                 (isa<arith::MulIOp>(op) && linear == 1);
  return degrees[value] = staysLinear ? Degree::Linear : Degree::Other;
}

Value LoopBody::evaluate(CheckBuilder &b, Value value, ArrayRef<Value> counters,
                         IRMapping &known) const {
  if (!value || !isInside(value))
    return value;
  if (std::optional<unsigned> counter = getCounter(value))
    known.map(value, counters[*counter]);
  if (!known.contains(value)) {
    Operation *op = value.getDefiningOp();
    for (Value operand : op->getOperands())
      evaluate(b, operand, counters, known);
    b.clone(*op, known);
  }
  return known.lookup(value);
}

bool LoopBody::hoist(const Check &check, Location loc) {
  Degree degree = getDegree(check.lhs);
  if (degree == Degree::Other ||
      (degree == Degree::Linear && check.predicate != CmpIPredicate::ult) ||
      getDegree(check.rhs) != Degree::Invariant ||
      (check.unless && getDegree(check.unless) != Degree::Invariant))
    return false;

  using namespace arith;
  CheckBuilder b(loc, loop);
  SmallVector<Range> ranges = getRanges(b);
  auto starts = llvm::map_to_vector(
      ranges, [&](const Range &range) { return b.get(range.offset); });
  IRMapping atStart;
  Value first = evaluate(b, check.lhs, starts, atStart);
  Value limit = evaluate(b, check.rhs, starts, atStart);
  Value unless = evaluate(b, check.unless, starts, atStart);
  for (auto [start, range] : llvm::zip_equal(starts, ranges))
    unless = b.either(unless,
                      b.compare(CmpIPredicate::sge, start, b.get(range.size)));

  SmallVector<Span> spans;
  for (auto [counter, range] : llvm::enumerate(ranges)) {
    if (!usedCounters.contains(counter))
      continue;
    Value one = b.constant(1), end = b.get(range.size),
          step = b.get(range.stride);
    // Otherwise the counter would leave its range.
    std::string loopNeeds =
        ("'" + loop->getName().getStringRef() + "' op needs a ").str();
    b.place({CmpIPredicate::sge, step, one, loopNeeds + "step of 1 or more",
             unless});
    b.place({CmpIPredicate::sge, b.make<AddIOp>(end, b.make<SubIOp>(step, one)),
             end, loopNeeds + "step that does not overflow", unless});
    SmallVector<Value> next = starts;
    next[counter] = b.make<AddIOp>(starts[counter], step);
    IRMapping atNext;
    Value length = b.make<SubIOp>(b.make<SubIOp>(end, starts[counter]), one);
    spans.push_back(
        {b.make<AddIOp>(b.make<DivUIOp>(length, b.oneIfZero(step)), one),
         b.make<SubIOp>(evaluate(b, check.lhs, next, atNext), first)});
  }
  b.place({check.predicate, b.findExcess(first, spans, limit), limit,
           check.message, unless});
  return true;
}

/// Moves `op`, and the arithmetic that it needs, to the earliest place in its
/// block. Canonicalization may specialize a producer to a size that a consumer
/// demands, so sizes are compared ahead of both.
static void moveEarly(Operation *op, DenseSet<Operation *> &moved,
                      unsigned depth = 0) {
  Operation *last = nullptr;
  for (Value operand : op->getOperands()) {
    Operation *source = operand.getDefiningOp();
    if (!source || source->getBlock() != op->getBlock())
      continue;
    if (depth < kMaxDepth && !isa<ShapedType>(operand.getType()) &&
        isPure(source) && source->getNumRegions() == 0 &&
        !isa<tensor::ExtractOp>(source) && moved.insert(source).second)
      moveEarly(source, moved, depth + 1);
    if (!last || last->isBeforeInBlock(source))
      last = source;
  }
  // Earlier checks stay first.
  Operation *next = last ? last->getNextNode() : &op->getBlock()->front();
  while (isa<cf::AssertOp>(op) && next != op && next->getNumRegions() == 0 &&
         (isa<cf::AssertOp>(next) ||
          (isPure(next) &&
           llvm::none_of(next->getResultTypes(), llvm::IsaPred<ShapedType>))))
    next = next->getNextNode();
  if (next != op)
    op->moveBefore(next);
}

void CheckBuilder::place(const Check &check) {
  if (matchPattern(
          either(compare(check.predicate, check.lhs, check.rhs), check.unless),
          m_One()))
    return;
  if (LoopBody body(getBlock()->getParentOp());
      body.isCounted() && body.hoist(check, getLoc()))
    return;
  // Ends in the comparison, so that a message shows the two values.
  auto waive = [&](Value value, int64_t passing) -> Value {
    return check.unless
               ? make<arith::SelectOp>(check.unless, constant(passing), value)
               : value;
  };
  Value lhs = waive(check.lhs, 0);
  Value rhs = waive(check.rhs, check.predicate == CmpIPredicate::ult);
  auto assertion = cf::AssertOp::create(
      *this, arith::CmpIOp::create(*this, check.predicate, lhs, rhs),
      check.message);
  if (DenseSet<Operation *> moved; check.predicate == CmpIPredicate::eq)
    moveEarly(assertion, moved);
}
