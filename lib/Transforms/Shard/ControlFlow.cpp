// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Passes parts into and out of loops and branches. What decides their course is
// never split, so all ranks reach the collectives in them together.

#include "named/Builder/ControlFlow.h"

#include "Sharder.h"
#include "named/Dialect/Named/IR/ControlOps.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::named;

/// The type of this rank's part of `value`, whatever its dynamic sizes are.
Type Sharder::getPassedType(Value value, Split split) {
  int64_t size = cast<ShapedType>(value.getType()).getDimSize(split.along);
  return ShapedType::isDynamic(size)
             ? value.getType()
             : getPartType(value, split, size / split.unit);
}

void Sharder::passOperands(Operation *op, Passed &passed) {
  e.builder.setInsertionPoint(op);
  for (OpOperand &use : op->getOpOperands()) {
    Value value = use.get();
    auto found = plan.sources.find(&use);
    if (found == plan.sources.end()) {
      use.set(getWhole(value).value);
      continue;
    }
    Split split = found->second;
    Size blocks = passed[&use] = e.getSize(value, split.along) / split.unit;
    use.set(conform(getPart(value, split, blocks), getPassedType(value, split))
                .value);
  }
}

/// The number of blocks in the whole of `target`, if its sources agree on that
/// ahead of `op`.
static std::optional<Size>
findBlocks(Operation *op, Value target, ArrayRef<Edge> edges,
           const DenseMap<OpOperand *, Size> &passed) {
  std::optional<Size> agreed;
  for (const Edge &edge : edges) {
    // What a scan carries keeps its sizes.
    if (edge.target != target || (agreed && isa<ScanOp>(op)))
      continue;
    auto found = passed.find(edge.source);
    if (found == passed.end() ||
        found->second != agreed.value_or(found->second))
      return std::nullopt;
    agreed = found->second;
    if (agreed->value &&
        op->isAncestor(agreed->value.getParentBlock()->getParentOp()))
      return std::nullopt;
  }
  return agreed;
}

void Sharder::emitControlFlow(Operation *op) {
  SmallVector<Edge> edges = getEdges(op);
  Passed passed;
  passOperands(op, passed);
  Operation *copy = e.builder.cloneWithoutRegions(*op);
  replaced.push_back(op);

  auto define = [&](Value old, Value value) {
    auto found = plan.targets.find(old);
    if (found == plan.targets.end())
      return old.replaceAllUsesWith(value);
    Split split = found->second;
    value.setType(getPassedType(old, split));
    int64_t size = cast<ShapedType>(old.getType()).getDimSize(split.along);
    std::optional<Size> blocks = ShapedType::isStatic(size)
                                     ? Size(size / split.unit)
                                     : findBlocks(copy, old, edges, passed);
    if (!blocks)
      blocks = {e,
                combine(e.toValue(e.getSize(value, split.along) / split.unit),
                        Combiner::Sum)};
    parts.try_emplace(old, Part{e.expr(value), split, *blocks});
  };
  for (auto [region, old] :
       llvm::zip_equal(copy->getRegions(), op->getRegions())) {
    if (old.empty())
      continue;
    llvm::SaveAndRestore outerShares(shares);
    auto ops = llvm::to_vector(llvm::make_pointer_range(old.front()));
    Block &block = region.emplaceBlock();
    block.getOperations().splice(block.end(), old.front().getOperations());
    e.builder.setInsertionPoint(ops.front());
    for (BlockArgument argument : old.getArguments())
      define(argument,
             block.addArgument(argument.getType(), argument.getLoc()));
    emitOps(ArrayRef(ops).drop_back());
    e.loc = op->getLoc();
    passOperands(ops.back(), passed);
  }
  e.builder.setInsertionPoint(op);
  for (auto [old, result] :
       llvm::zip_equal(op->getResults(), copy->getResults()))
    define(old, result);
}
