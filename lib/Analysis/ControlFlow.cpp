// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ControlFlow.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/ParallelCombiningOpInterface.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;
using named::detail::BranchSources;

#if LLVM_VERSION_MAJOR >= 22

BranchSources named::detail::getBranchSources(RegionBranchOpInterface branch) {
  BranchSources sources;
  branch.getSuccessorInputOperandMapping(sources);
  return sources;
}

MutableArrayRef<OpOperand>
named::detail::getParallelDestinations(Operation *op) {
  if (auto write = dyn_cast<ParallelCombiningOpInterface>(op))
    return write.getUpdatedDestinations();
  return {};
}

#else

BranchSources named::detail::getBranchSources(RegionBranchOpInterface branch) {
  BranchSources sources;
  auto addFrom = [&](RegionBranchPoint point, auto getOperands) {
    SmallVector<RegionSuccessor> successors;
    branch.getSuccessorRegions(point, successors);
    for (RegionSuccessor successor : successors) {
      OperandRange operands = getOperands(successor);
      for (auto [source, target] :
           llvm::zip(MutableArrayRef(operands.getBase(), operands.size()),
                     successor.getSuccessorInputs()))
        sources[target].push_back(&source);
    }
  };
  addFrom(RegionBranchPoint::parent(), [&](RegionSuccessor successor) {
    return branch.getEntrySuccessorOperands(successor);
  });
  for (Region &region : branch->getRegions())
    for (Block &block : region)
      for (auto exit : block.getOps<RegionBranchTerminatorOpInterface>())
        addFrom(region, [&](RegionSuccessor successor) {
          return exit.getSuccessorOperands(successor);
        });
  return sources;
}

MutableArrayRef<OpOperand>
named::detail::getParallelDestinations(Operation *op) {
  if (auto write = dyn_cast<tensor::ParallelInsertSliceOp>(op))
    return write.getDestMutable();
  return {};
}

#endif
