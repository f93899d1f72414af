// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The signatures of linalg ops.

#include "named/Models/Linalg/LinalgModels.h"

#include "named/Analysis/ExternalModels.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::detail;

/// The one parallel loop that moves `expr`, as in `2 * d1 + d4` where `d4` runs
/// over a window.
static std::optional<unsigned>
findSlidingLoop(AffineExpr expr, ArrayRef<utils::IteratorType> iterators) {
  std::optional<unsigned> found;
  WalkResult walk = expr.walk([&](AffineExpr part) {
    auto loop = dyn_cast<AffineDimExpr>(part);
    if (!loop || iterators[loop.getPosition()] != utils::IteratorType::parallel)
      return WalkResult::advance();
    if (found && found != loop.getPosition())
      return WalkResult::interrupt();
    found = loop.getPosition();
    return WalkResult::advance();
  });
  return walk.wasInterrupted() ? std::nullopt : found;
}

static void describeStructured(linalg::LinalgOp op, LoopSignature &loops) {
  SmallVector<utils::IteratorType> iterators = op.getIteratorTypesArray();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  auto put = [&](unsigned tensor, AffineMap map) {
    for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
      if (auto loop = dyn_cast<AffineDimExpr>(expr))
        loops.put(tensor, int64_t(dim), loop.getPosition());
      else if (auto sliding = findSlidingLoop(expr, iterators))
        loops.put(tensor, int64_t(dim), *sliding, LoopSignature::Sliding);
    }
  };
  for (auto [operand, map] : llvm::enumerate(maps))
    put(operand, map);
  unsigned result = 0;
  for (OpOperand &init : op.getDpsInitsMutable())
    if (isa<TensorType>(init.get().getType()))
      put(loops.result(result++), maps[init.getOperandNumber()]);
  for (auto [loop, iterator] : llvm::enumerate(iterators))
    if (iterator == utils::IteratorType::reduction)
      loops.setKind(loop, AxisKind::Reduced);
}

static void describeSoftmax(linalg::SoftmaxOp op, LoopSignature &loops) {
  describeElementwise(op, loops);
  loops.setKind(op.getDimension(), AxisKind::Whole);
}

/// The tiles of a dimension keep its name. The points in a tile have those of
/// the destination, if that is packed.
template <typename Op>
static void describeTiles(Op op, LoopSignature &loops) {
  ArrayRef<int64_t> order = op.getOuterDimsPerm();
  for (unsigned tensor : {0U, 1U, loops.result()}) {
    bool isPacked = (tensor == 0) == std::is_same_v<Op, linalg::UnPackOp>;
    for (unsigned dim : llvm::seq(loops.getRank(tensor))) {
      unsigned loop = isPacked && dim < order.size() ? order[dim] : dim;
      bool isTiled = llvm::is_contained(op.getInnerDimsPos(), loop);
      loops.put(tensor, dim, loop,
                isTiled ? LoopSignature::Part : LoopSignature::Exact);
    }
  }
}

void named::registerLinalgModels(DialectRegistry &registry) {
  registry.addExtension(
      +[](MLIRContext *context, linalg::LinalgDialect *dialect) {
        for (RegisteredOperationName name : getUndescribedOps(dialect))
          if (name.hasInterface<linalg::LinalgOp>())
            attach<describeStructured>(name);
        attachEach<describeSoftmax, describeTiles<linalg::PackOp>,
                   describeTiles<linalg::UnPackOp>>(context);
      });
}
