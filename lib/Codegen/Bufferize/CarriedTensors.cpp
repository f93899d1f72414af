// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CarriedTensors.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

using namespace mlir;
using namespace mlir::bufferization;

/// The results in `region` that `tensor` may be, or be a view of. The analysis
/// sees to those that are written on the way.
static SetVector<Value> findSources(Region &region, Value tensor,
                                    const AnalysisState &state) {
  SetVector<Value> sources;
  for (SmallVector<Value> pending{tensor}; !pending.empty();) {
    Value value = pending.pop_back_val();
    if (!isa<OpResult>(value) || !region.isAncestor(value.getParentRegion()) ||
        !sources.insert(value) || value.getDefiningOp<func::CallOp>())
      continue;
    for (AliasingOpOperand alias : state.getAliasingOpOperands(value))
      if (!state.bufferizesToMemoryWrite(*alias.opOperand))
        pending.push_back(alias.opOperand->get());
  }
  return sources;
}

void named::separateCarried(LoopLikeOpInterface loop,
                            const AnalysisState &state) {
  for (Region *region : loop.getLoopRegions()) {
    Operation *terminator = region->back().getTerminator();
    DenseSet<Value> taken;
    for (OpOperand &passed : terminator->getOpOperands()) {
      Value tensor = passed.get();
      auto type = dyn_cast<RankedTensorType>(tensor.getType());
      if (!type)
        continue;
      SetVector<Value> sources = findSources(*region, tensor, state);
      if (llvm::none_of(sources,
                        [&](Value source) { return taken.contains(source); })) {
        taken.insert_range(sources);
        continue;
      }
      OpBuilder builder(terminator);
      passed.set(AllocTensorOp::create(builder, tensor.getLoc(), type,
                                       ValueRange(), tensor));
    }
  }
}
