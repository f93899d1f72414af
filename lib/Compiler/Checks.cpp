// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A check inside a parallel op becomes a reduction before it, which repeats
// only the arithmetic, and only the loops, that the check depends on.

#include "Compiler/Checks.h"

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
using linalg::LinalgOp;

/// The longest chain of ops that is followed from a check's operand.
constexpr unsigned kMaxDepth = 256;

bool named::isParallel(Operation *op) {
  return isa<LinalgOp, scf::ForallOp, scf::ParallelOp, tensor::GenerateOp,
             tensor::PadOp>(op) ||
         op->getName().getStringRef() == "affine.parallel";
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

Value named::traceSize(ImplicitLocOpBuilder &b, Value shaped, unsigned dim) {
  if (auto type = cast<ShapedType>(shaped.getType()); !type.isDynamicDim(dim))
    return arith::ConstantIndexOp::create(b, type.getDimSize(dim));
  for (unsigned budget = kMaxDepth;;) {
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
    return getValueOrCreateConstantIndexOp(b, b.getLoc(), size);
  return linalg::createOrFoldDimOp(b, b.getLoc(), shaped, dim);
}

/// Whether constants alone, a loop's bounds among them, show that it holds.
static bool isEvident(const Check &check) {
  if (check.unless && matchPattern(check.unless, m_One()))
    return true;
  if (check.lhs == check.rhs)
    return check.predicate != CmpIPredicate::ult;
  std::optional<int64_t> lhs = getConstantIntValue(check.lhs);
  std::optional<int64_t> rhs = getConstantIntValue(check.rhs);
  auto loop = dyn_cast<LoopLikeOpInterface>(
      Value(check.lhs).getParentBlock()->getParentOp());
  if (isa_and_present<scf::ForOp, scf::ForallOp, scf::ParallelOp>(
          loop.getOperation()) &&
      llvm::is_contained({CmpIPredicate::ult, CmpIPredicate::ule},
                         check.predicate)) {
    SmallVector<Value> counters = *loop.getLoopInductionVars();
    size_t i = llvm::find(counters, check.lhs) - counters.begin();
    if (i < counters.size() &&
        getConstantIntValue((*loop.getLoopLowerBounds())[i]) >= 0) {
      OpFoldResult end = (*loop.getLoopUpperBounds())[i];
      if (std::optional<int64_t> known = getConstantIntValue(end); known > 0)
        lhs = *known - 1;
    }
  }
  if (auto index = check.lhs.getDefiningOp<linalg::IndexOp>();
      index && check.predicate == CmpIPredicate::ult) {
    auto counts = index->getParentOfType<LinalgOp>().getStaticLoopRanges();
    if (counts[index.getDim()] > 0)
      lhs = counts[index.getDim()] - 1;
  }
  return lhs && rhs &&
         arith::applyCmpPredicate(check.predicate, APInt(64, *lhs, true),
                                  APInt(64, *rhs, true));
}

/// Ends in the comparison, so that a message shows the two values.
static Value compare(ImplicitLocOpBuilder &b, const Check &check) {
  auto waive = [&](Value value, int64_t passing) -> Value {
    if (!check.unless)
      return value;
    return b.createOrFold<arith::SelectOp>(
        check.unless, arith::ConstantIndexOp::create(b, passing), value);
  };
  Value lhs = waive(check.lhs, 0);
  Value rhs = waive(check.rhs, check.predicate == CmpIPredicate::ult);
  return arith::CmpIOp::create(b, check.predicate, lhs, rhs);
}

namespace {
/// Builds what evaluates one check ahead of the parallel op `root`.
class Rehearsal {
public:
  Rehearsal(Operation *root, Location loc)
      : root(root), outer(loc, root->getContext()), inner(outer) {
    outer.setInsertionPointToEnd(&setup);
    inner.setInsertionPointToEnd(&body);
  }

  /// Leaves no assert unless it can evaluate `holds`, which is in `block`.
  void run(Block *block, Value holds, StringRef message);

private:
  struct Loop {
    Value start, step, count;
  };

  bool isInside(Value value) {
    return root->isAncestor(value.getParentBlock()->getParentOp());
  }
  LogicalResult enter(Block *block);
  LogicalResult addLoop(OpFoldResult start, OpFoldResult end,
                        OpFoldResult step);
  /// Computes `value` with `outer` or `inner`, or returns null.
  Value copy(ImplicitLocOpBuilder &b, Value value, unsigned depth = 0);
  Value copyArgument(BlockArgument argument, unsigned depth);
  AffineExpr useLoop(unsigned loop);
  Value readCounter(unsigned loop);
  Value reduce(ImplicitLocOpBuilder &b, Value holds);

  Operation *root;
  /// What runs once, and what runs for each iteration.
  Block setup, body;
  ImplicitLocOpBuilder outer, inner;
  IRMapping outerCopies, innerCopies;
  SmallVector<Loop> loops;
  DenseMap<Operation *, unsigned> firstLoop;
  /// Whether every loop has an iteration.
  Value isReached;
  /// The blocks of branches around the check, and all blocks inside those.
  DenseSet<Block *> conditional;
  SmallVector<unsigned> usedLoops;
  SmallVector<Value> inputs;
  SmallVector<SmallVector<AffineExpr>> accesses;
};
} // namespace

LogicalResult Rehearsal::addLoop(OpFoldResult start, OpFoldResult end,
                                 OpFoldResult step) {
  auto get = [&](OpFoldResult bound) -> Value {
    if (std::optional<int64_t> known = getConstantIntValue(bound))
      return arith::ConstantIndexOp::create(outer, *known);
    return copy(outer, cast<Value>(bound));
  };
  Value from = get(start), to = get(end), by = get(step);
  if (!from || !to || !by)
    return failure();
  isReached = outer.createOrFold<arith::AndIOp>(
      isReached,
      outer.createOrFold<arith::CmpIOp>(CmpIPredicate::slt, from, to));
  Value one = arith::ConstantIndexOp::create(outer, 1);
  loops.push_back({from, by,
                   outer.createOrFold<arith::CeilDivUIOp>(
                       outer.createOrFold<arith::SubIOp>(to, from),
                       outer.createOrFold<arith::MaxSIOp>(by, one))});
  return success();
}

/// Notes the loops and branches from `root` down to `block`.
LogicalResult Rehearsal::enter(Block *block) {
  Operation *op = block->getParentOp();
  if (op != root && failed(enter(op->getBlock())))
    return failure();
  if (isa<scf::IfOp>(op) || conditional.contains(op->getBlock()))
    conditional.insert(block);
  firstLoop[op] = loops.size();

  ImplicitLocOpBuilder b(outer.getLoc(), op);
  SmallVector<Range> ranges;
  if (auto linalgOp = dyn_cast<LinalgOp>(op)) {
    ranges = linalgOp.createLoopRanges(b, b.getLoc());
  } else if (auto generate = dyn_cast<tensor::GenerateOp>(op)) {
    for (OpFoldResult size : getMixedValues(generate.getType().getShape(),
                                            generate.getDynamicExtents(), b))
      ranges.push_back({b.getIndexAttr(0), size, b.getIndexAttr(1)});
  } else if (isa<scf::ForOp, scf::ForallOp, scf::ParallelOp>(op)) {
    auto loop = cast<LoopLikeOpInterface>(op);
    SmallVector<OpFoldResult> starts = *loop.getLoopLowerBounds(),
                              ends = *loop.getLoopUpperBounds(),
                              steps = *loop.getLoopSteps();
    for (auto [i, start] : llvm::enumerate(starts)) {
      if (!block->getArgument(i).getType().isIndex())
        return failure();
      ranges.push_back({start, ends[i], steps[i]});
    }
  } else {
    return success(isa<scf::IfOp>(op));
  }
  return success(llvm::all_of(ranges, [&](const Range &range) {
    return succeeded(addLoop(range.offset, range.size, range.stride));
  }));
}

AffineExpr Rehearsal::useLoop(unsigned loop) {
  if (!llvm::is_contained(usedLoops, loop))
    usedLoops.push_back(loop);
  return inner.getAffineDimExpr(llvm::find(usedLoops, loop) -
                                usedLoops.begin());
}

Value Rehearsal::readCounter(unsigned loop) {
  Value index = linalg::IndexOp::create(
      inner, cast<AffineDimExpr>(useLoop(loop)).getPosition());
  return arith::AddIOp::create(
      inner, arith::MulIOp::create(inner, index, loops[loop].step),
      loops[loop].start);
}

Value Rehearsal::copyArgument(BlockArgument argument, unsigned depth) {
  Operation *op = argument.getOwner()->getParentOp();
  unsigned first = firstLoop.lookup(op), number = argument.getArgNumber();
  auto linalgOp = dyn_cast<LinalgOp>(op);
  if (!linalgOp) {
    auto loop = dyn_cast<LoopLikeOpInterface>(op);
    if (loop && number >= loop.getLoopInductionVars()->size())
      return nullptr;
    return readCounter(first + number);
  }
  OpOperand *operand = linalgOp.getMatchingOpOperand(argument);
  Value source = operand->get();
  if (!isa<ShapedType>(source.getType()))
    return copy(inner, source, depth + 1);
  AffineMap map = linalgOp.getMatchingIndexingMap(operand);
  if (!isa<RankedTensorType>(source.getType()) || isInside(source) ||
      conditional.contains(argument.getOwner()) ||
      (linalgOp.isDpsInit(operand) && !map.isPermutation()))
    return nullptr;
  SmallVector<AffineExpr> dims(map.getNumDims(),
                               inner.getAffineConstantExpr(0));
  for (auto [loop, dim] : llvm::enumerate(dims))
    if (map.isFunctionOfDim(loop))
      dim = useLoop(first + loop);
  inputs.push_back(source);
  accesses.push_back(llvm::map_to_vector(
      map.getResults(), [&](AffineExpr e) { return e.replaceDims(dims); }));
  return body.addArgument(argument.getType(), argument.getLoc());
}

Value Rehearsal::copy(ImplicitLocOpBuilder &b, Value value, unsigned depth) {
  bool isOnce = &b == &outer;
  IRMapping &copies = isOnce ? outerCopies : innerCopies;
  if (!isInside(value))
    return value;
  if (Value known = copies.lookupOrNull(value))
    return known;
  if (depth > kMaxDepth || isa<ShapedType>(value.getType()))
    return nullptr;
  auto remember = [&](Value result) {
    if (result)
      copies.map(value, result);
    return result;
  };
  Operation *op = value.getDefiningOp();
  if (!op)
    return isOnce ? nullptr
                  : remember(copyArgument(cast<BlockArgument>(value), depth));
  if (auto index = dyn_cast<linalg::IndexOp>(op))
    return isOnce ? nullptr
                  : remember(readCounter(
                        firstLoop.lookup(op->getParentOfType<LinalgOp>()) +
                        index.getDim()));
  if (auto dim = dyn_cast<tensor::DimOp>(op);
      dim && dim.getConstantIndex() && isInside(dim.getSource())) {
    ImplicitLocOpBuilder here(b.getLoc(), op);
    Value size = traceSize(here, dim.getSource(), *dim.getConstantIndex());
    auto traced = size.getDefiningOp<tensor::DimOp>();
    if (traced && isInside(traced.getSource()))
      return nullptr;
    return remember(copy(b, size, depth + 1));
  }

  // The copy may run where the op itself would not have.
  bool isEarly = isOnce || conditional.contains(op->getBlock());
  if (op->getNumRegions() != 0 || !isMemoryEffectFree(op) ||
      (isEarly && (!isSpeculatable(op) || isa<tensor::ExtractOp>(op))))
    return nullptr;
  for (Value operand : op->getOperands())
    if (!copy(b, operand, depth + 1))
      return nullptr;
  b.clone(*op, copies);
  return copies.lookup(value);
}

/// Whether `holds` is true in all iterations of the used loops.
Value Rehearsal::reduce(ImplicitLocOpBuilder &b, Value holds) {
  // A linalg op takes each loop's size from an operand.
  for (auto [position, loop] : llvm::enumerate(usedLoops)) {
    AffineExpr dim = b.getAffineDimExpr(position);
    if (llvm::any_of(accesses, [&](ArrayRef<AffineExpr> access) {
          return llvm::is_contained(access, dim);
        }))
      continue;
    inputs.push_back(tensor::EmptyOp::create(
        b, ArrayRef(getAsOpFoldResult(loops[loop].count)), b.getI1Type()));
    accesses.push_back({dim});
    body.addArgument(b.getI1Type(), b.getLoc());
  }
  accesses.emplace_back();
  Value soFar = body.addArgument(b.getI1Type(), b.getLoc());
  linalg::YieldOp::create(
      inner, arith::AndIOp::create(inner, soFar, holds).getResult());

  Value yes = arith::ConstantOp::create(b, b.getBoolAttr(true));
  Value empty = tensor::EmptyOp::create(b, ArrayRef<int64_t>(), b.getI1Type());
  Value start = linalg::FillOp::create(b, yes, empty).getResult(0);
  SmallVector<AffineMap> maps;
  for (ArrayRef<AffineExpr> access : accesses)
    maps.push_back(AffineMap::get(usedLoops.size(), 0, access, b.getContext()));
  SmallVector<utils::IteratorType> kinds(usedLoops.size(),
                                         utils::IteratorType::reduction);
  auto all =
      linalg::GenericOp::create(b, start.getType(), inputs, start, maps, kinds);
  Block &block = all.getRegion().emplaceBlock();
  for (BlockArgument argument : body.getArguments())
    argument.replaceAllUsesWith(
        block.addArgument(argument.getType(), argument.getLoc()));
  block.getOperations().splice(block.end(), body.getOperations());
  return tensor::ExtractOp::create(b, all.getResult(0), ValueRange());
}

void Rehearsal::run(Block *block, Value holds, StringRef message) {
  Value yes = isReached =
      arith::ConstantOp::create(outer, outer.getBoolAttr(true));
  holds = succeeded(enter(block)) ? copy(inner, holds) : nullptr;
  if (!holds)
    return;
  for (; block != root->getBlock(); block = block->getParentOp()->getBlock()) {
    auto branch = dyn_cast<scf::IfOp>(block->getParentOp());
    if (!branch)
      continue;
    Value isSkipped = copy(inner, branch.getCondition());
    if (!isSkipped)
      return;
    if (block == branch.thenBlock())
      isSkipped = arith::XOrIOp::create(inner, isSkipped, yes);
    holds = arith::OrIOp::create(inner, holds, isSkipped);
  }

  root->getBlock()->getOperations().splice(root->getIterator(),
                                           setup.getOperations());
  ImplicitLocOpBuilder b(outer.getLoc(), root);
  Block *reached = scf::IfOp::create(b, isReached, false).thenBlock();
  b.setInsertionPoint(reached->getTerminator());
  if (usedLoops.empty() && inputs.empty())
    reached->getOperations().splice(reached->begin(), body.getOperations());
  else
    holds = reduce(b, holds);
  cf::AssertOp::create(b, holds, message);
}

void named::placeCheck(ImplicitLocOpBuilder &b, const Check &check) {
  if (isEvident(check))
    return;
  Operation *root = nullptr;
  for (Operation *op = b.getBlock()->getParentOp(); op; op = op->getParentOp())
    if (isParallel(op))
      root = op;
  Value holds = compare(b, check);
  if (root && !check.isInPlace)
    Rehearsal(root, b.getLoc()).run(b.getBlock(), holds, check.message);
  else
    cf::AssertOp::create(b, holds, check.message);
}
