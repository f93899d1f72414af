// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The order and sizes of a linalg op's loops, and how they may be reduced.

#include "named/Codegen/Loops/Loops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::codegen;
using linalg::LinalgOp;

bool codegen::isReduction(LinalgOp op, unsigned loop) {
  return op.getIteratorTypesArray()[loop] == utils::IteratorType::reduction;
}

bool codegen::canCollapse(LinalgOp op, unsigned outer, unsigned inner) {
  if (isReduction(op, outer) != isReduction(op, inner))
    return false;
  for (linalg::IndexOp index : op.getBlock()->getOps<linalg::IndexOp>())
    if (index.getDim() == outer || index.getDim() == inner)
      return false;
  return llvm::all_of(op->getOpOperands(), [&](OpOperand &operand) {
    return Access(operand).canCollapse(outer, inner);
  });
}

/// Prefers an operand that has the size in its type.
static Index getLoopSize(LoopBuilder &b, LinalgOp op, unsigned loop) {
  SmallVector<std::pair<Value, unsigned>> dims;
  AffineExpr expr = b.getAffineDimExpr(loop);
  for (OpOperand &operand : op->getOpOperands())
    if (std::optional<unsigned> dim =
            op.getMatchingIndexingMap(&operand).getResultPosition(expr))
      dims.emplace_back(operand.get(), *dim);
  for (auto [buffer, dim] : dims)
    if (!cast<MemRefType>(buffer.getType()).isDynamicDim(dim))
      return b.getSize(buffer, dim);
  return b.getSize(dims.front().first, dims.front().second);
}

SmallVector<Index> codegen::getSizes(LoopBuilder &b, LinalgOp op,
                                     ArrayRef<LoopRun> runs) {
  return llvm::map_to_vector(runs, [&](const LoopRun &run) {
    return b.product(llvm::map_to_vector(
        run, [&](unsigned loop) { return getLoopSize(b, op, loop); }));
  });
}

int64_t codegen::getExtent(LinalgOp op, ArrayRef<unsigned> loops) {
  constexpr int64_t kUnknown = std::numeric_limits<int64_t>::max();
  SmallVector<int64_t> sizes = op.getStaticLoopRanges();
  int64_t extent = 1;
  for (unsigned loop : loops)
    if (ShapedType::isDynamic(sizes[loop]) ||
        llvm::MulOverflow(extent, sizes[loop], extent))
      return kUnknown;
  return extent;
}

LoopOrder codegen::getOrderOf(LinalgOp op, OpOperand &operand) {
  auto rank = [&](unsigned loop) -> int64_t {
    if (getExtent(op, loop) == 1)
      return -1;
    SmallVector<int64_t> steps = Access(operand).getIndexSteps(loop);
    return steps.rend() - llvm::find_if(llvm::reverse(steps),
                                        [](int64_t step) { return step != 0; });
  };
  SmallVector<int64_t> ranks =
      llvm::map_to_vector(llvm::seq(op.getNumLoops()), rank);
  LoopOrder order = llvm::to_vector(llvm::seq(op.getNumLoops()));
  llvm::sort(order, [&](unsigned a, unsigned b) {
    return std::tie(ranks[a], a) < std::tie(ranks[b], b);
  });
  return order;
}

LoopOrder codegen::getMemoryOrder(LinalgOp op) {
  if (op.getNumReductionLoops() == 0)
    return getOrderOf(op, *op.getDpsInitOperand(0));
  auto countLoops = [&](OpOperand &operand) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    return llvm::count_if(llvm::seq(op.getNumLoops()), [&](unsigned loop) {
      return map.isFunctionOfDim(loop);
    });
  };
  return getOrderOf(op, *llvm::max_element(op->getOpOperands(),
                                           [&](OpOperand &a, OpOperand &b) {
                                             return countLoops(a) <
                                                    countLoops(b);
                                           }));
}

SmallVector<LoopRun>
codegen::joinRuns(ArrayRef<unsigned> order,
                  function_ref<bool(unsigned, unsigned)> mayJoin) {
  SmallVector<LoopRun> runs;
  for (unsigned loop : order) {
    if (runs.empty() || !mayJoin(runs.back().back(), loop))
      runs.emplace_back();
    runs.back().push_back(loop);
  }
  return runs;
}

Operation *codegen::matchCombiner(BlockArgument total) {
  if (!total.hasOneUse() || total.getType().isIndex())
    return nullptr;
  Operation *combiner = *total.user_begin();
  // Under `nnan`, their neutral value would be poison.
  bool skipsNaN = isa<arith::MaxNumFOp, arith::MinNumFOp>(combiner) &&
                  cast<arith::ArithFastMathInterface>(combiner)
                          .getFastMathFlagsAttr()
                          .getValue() == arith::FastMathFlags::none;
  if (!skipsNaN &&
      !isa<arith::AddFOp, arith::MulFOp, arith::MaximumFOp, arith::MinimumFOp,
           arith::AddIOp, arith::MulIOp, arith::AndIOp, arith::OrIOp,
           arith::XOrIOp, arith::MaxSIOp, arith::MinSIOp, arith::MaxUIOp,
           arith::MinUIOp>(combiner))
    return nullptr;
  // The totals are the last arguments, in the order that they are yielded.
  Block *body = total.getOwner();
  ValueRange yielded = body->getTerminator()->getOperands();
  size_t fromEnd = body->getNumArguments() - total.getArgNumber();
  return yielded[yielded.size() - fromEnd] == combiner->getResult(0) ? combiner
                                                                     : nullptr;
}

Operation *codegen::matchCombiner(LinalgOp op) {
  if (op.getNumDpsInits() != 1)
    return nullptr;
  Operation *combiner = matchCombiner(op.getRegionOutputArgs().front());
  return combiner && combiner->hasOneUse() ? combiner : nullptr;
}

TypedAttr codegen::getNeutral(Operation *combiner) {
  // Upstream answers +0, which would turn a sum of -0 into +0.
  if (isa<arith::AddFOp>(combiner))
    return FloatAttr::get(combiner->getResult(0).getType(), -0.0);
  return arith::getNeutralElement(combiner).value_or(TypedAttr());
}

Operation *codegen::getSummedProduct(Operation *combiner) {
  if (!isa<arith::AddFOp>(combiner))
    return nullptr;
  for (Value operand : combiner->getOperands())
    if (auto mul = operand.getDefiningOp<arith::MulFOp>())
      if (mul->getBlock() == combiner->getBlock())
        return mul;
  return nullptr;
}

Operation *codegen::findMultiplication(LinalgOp op) {
  Operation *add = matchCombiner(op);
  if (!isa_and_nonnull<arith::AddFOp, arith::AddIOp>(add))
    return nullptr;
  bool totalIsFirst = add->getOperand(0) == op.getRegionOutputArgs().front();
  Operation *mul = add->getOperand(totalIsFirst ? 1 : 0).getDefiningOp();
  return isa_and_nonnull<arith::MulFOp, arith::MulIOp>(mul) ? mul : nullptr;
}

bool codegen::isMultiplyAdd(LinalgOp op) {
  Operation *mul = findMultiplication(op);
  if (!mul || op.getNumDpsInputs() != 2)
    return false;
  return llvm::all_of(op.getRegionInputArgs(), [&](Value input) {
    if (!input.hasOneUse() ||
        !isa<ShapedType>(
            op->getOperand(cast<BlockArgument>(input).getArgNumber())
                .getType()))
      return false;
    Operation *user = *input.user_begin();
    if (isa<arith::ExtFOp, arith::ExtSIOp, arith::ExtUIOp>(user) &&
        user->hasOneUse())
      user = *user->user_begin();
    return user == mul;
  });
}

std::optional<ContractionLoops>
codegen::findContractionLoops(LinalgOp op, unsigned first, unsigned second) {
  ContractionLoops loops;
  std::optional<bool> firstHasN;
  LoopOrder resultOrder = getOrderOf(op, *op.getDpsInitOperand(0));
  for (unsigned loop : llvm::reverse(resultOrder)) {
    if (isReduction(op, loop))
      continue;
    bool inFirst = Access(op->getOpOperand(first)).getStride(loop) != 0;
    bool inSecond = Access(op->getOpOperand(second)).getStride(loop) != 0;
    LoopOrder *role = &loops.batch;
    if (inFirst != inSecond && getExtent(op, loop) != 1) {
      firstHasN = firstHasN.value_or(inFirst);
      role = firstHasN == inFirst ? &loops.n : &loops.m;
    }
    role->insert(role->begin(), loop);
  }
  if (loops.m.empty())
    return std::nullopt;
  loops.k = llvm::filter_to_vector(
      getOrderOf(op, op->getOpOperand(firstHasN == true ? second : first)),
      [&](unsigned loop) { return isReduction(op, loop); });
  return loops;
}

SmallVector<LoopRun> codegen::putLongestLast(LinalgOp op,
                                             SmallVector<LoopRun> runs) {
  auto longest = llvm::max_element(llvm::reverse(runs),
                                   [&](const LoopRun &a, const LoopRun &b) {
                                     return getExtent(op, a) < getExtent(op, b);
                                   });
  std::rotate(runs.rbegin(), longest, std::next(longest));
  return runs;
}
