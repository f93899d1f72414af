// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds the linalg ops on buffers that can be made adjacent, to share a kernel.

#include "named/Codegen/Loops/ReorderableRuns.h"
#include "named/Codegen/RuntimeSymbols.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/CallInterfaces.h"

using namespace mlir;
using namespace mlir::named;
using linalg::LinalgOp;

static void convertStridedCopy(memref::CopyOp copy) {
  auto source = dyn_cast<MemRefType>(copy.getSource().getType());
  auto target = dyn_cast<MemRefType>(copy.getTarget().getType());
  if (!source || !target || !source.getElementType().isIntOrIndexOrFloat() ||
      (source.getLayout().isIdentity() && target.getLayout().isIdentity()))
    return;
  OpBuilder builder(copy);
  linalg::CopyOp::create(builder, copy.getLoc(), copy.getSource(),
                         copy.getTarget());
  copy.erase();
}

void codegen::convertStridedCopies(Operation *root) {
  root->walk(convertStridedCopy);
}

static bool isRuntimeCall(CallOpInterface call) {
  auto callee = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
  return callee &&
         callee.getLeafReference().getValue().starts_with(kRuntimePrefix);
}

/// Whether a linalg op can move down past `op`. A size check can: it touches no
/// buffer. So can a deallocation, by moving along.
static bool canSinkPast(Operation *op) {
  if (isa<memref::DeallocOp>(op))
    return true;
  WalkResult result = op->walk([](Operation *nested) {
    auto call = dyn_cast<CallOpInterface>(nested);
    bool mayTouchBuffers = (call && !isRuntimeCall(call)) ||
                           (!isMemoryEffectFree(nested) &&
                            llvm::any_of(nested->getOperandTypes(),
                                         llvm::IsaPred<BaseMemRefType>));
    return mayTouchBuffers ? WalkResult::interrupt() : WalkResult::advance();
  });
  return !result.wasInterrupted();
}

SmallVector<SmallVector<LinalgOp>>
codegen::findReorderableRuns(Block &block,
                             function_ref<bool(LinalgOp)> accepted) {
  SmallVector<SmallVector<LinalgOp>> runs(1);
  for (Operation &op : block) {
    auto linalgOp = dyn_cast<LinalgOp>(op);
    if (linalgOp && accepted(linalgOp))
      runs.back().push_back(linalgOp);
    else if (!runs.back().empty() && !canSinkPast(&op))
      runs.emplace_back();
  }
  return runs;
}

void codegen::gather(ArrayRef<LinalgOp> ops) {
  Operation *last = ops.back();
  for (Operation &op : llvm::make_early_inc_range(
           llvm::make_range(ops.front()->getIterator(), last->getIterator())))
    if (isa<memref::DeallocOp>(op))
      op.moveAfter(last);
  for (LinalgOp op : ops.drop_back())
    op->moveBefore(last);
}
