// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "PartialWrites.h"
#include "WrittenArguments.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::bufferization;
using namespace mlir::named;

/// Upstream folds a second write of one slice past the first, also if the first
/// is read. Both then write one tensor, so this chains them again.
static void rechainWrites(Block &block) {
  DenseMap<Value, tensor::InsertSliceOp> lastWrites;
  for (auto write : block.getOps<tensor::InsertSliceOp>()) {
    tensor::InsertSliceOp earlier =
        std::exchange(lastWrites[write.getDest()], write);
    if (earlier && earlier.isSameAs(write, isEqualConstantIntOrValue))
      write.getDestMutable().assign(earlier);
  }
}

static bool isView(Operation *op) {
  return isa<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
             tensor::ExtractSliceOp>(op);
}

namespace {
/// The uses of a tensor and of its views, as positions in a block.
struct Uses {
  static constexpr unsigned kNever = std::numeric_limits<unsigned>::max();
  /// A slice counts only where it is taken.
  unsigned last = 0;
  unsigned firstWrite = kNever;
};
} // namespace

/// Copies each slice that is still read when the tensor that it views is
/// written. The analysis would copy the outermost slice, or all of the tensor.
static void copyOverwrittenSlices(Block &block, const AnalysisState &state,
                                  function_ref<bool(Value)> isReadOnly) {
  DenseMap<Value, Uses> found;
  unsigned position = block.getOperations().size();
  for (Operation &op : llvm::reverse(block)) {
    --position;
    op.walk([&](Operation *user) {
      for (OpOperand &use : user->getOpOperands()) {
        if (!isa<TensorType>(use.get().getType()) || isa<tensor::DimOp>(user))
          continue;
        Uses own{position};
        if (isView(user))
          own = found.lookup(user->getResult(0));
        else if (!isa<func::CallOp>(user) && state.bufferizesToMemoryWrite(use))
          own.firstWrite = position;
        if (user != &op || isa<tensor::ExtractSliceOp>(user))
          own.last = position;
        Uses &all = found[use.get()];
        all = {std::max(all.last, own.last),
               std::min(all.firstWrite, own.firstWrite)};
      }
    });
  }

  DenseMap<Value, Value> roots;
  for (Operation &op : llvm::make_early_inc_range(block)) {
    if (!isView(&op))
      continue;
    Value view = op.getResult(0);
    Value root = roots.lookup_or(op.getOperand(0), op.getOperand(0));
    roots[view] = root;
    Uses own = found.lookup(view);
    if (!isa<tensor::ExtractSliceOp>(op) || own.firstWrite != Uses::kNever ||
        own.last < found.lookup(root).firstWrite || isReadOnly(root))
      continue;
    OpBuilder builder(&block, std::next(op.getIterator()));
    auto copy = AllocTensorOp::create(builder, op.getLoc(),
                                      cast<RankedTensorType>(view.getType()),
                                      ValueRange(), view);
    view.replaceAllUsesExcept(copy, copy);
  }
}

void named::keepWritesInPlace(func::FuncOp function,
                              const AnalysisState &state) {
  BitVector written = findWrittenArguments(function);
  auto isReadOnly = [&](Value root) {
    auto argument = dyn_cast<BlockArgument>(root);
    return argument && argument.getOwner() == &function.front() &&
           function.isPublic() && !written[argument.getArgNumber()];
  };
  function.walk([&](Block *block) {
    rechainWrites(*block);
    if (!block->getOps<tensor::ExtractSliceOp>().empty())
      copyOverwrittenSlices(*block, state, isReadOnly);
  });
}
