// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Converts the ops that have no kernel of their own to parallel loops.

#include "ToLoops.h"

#include "MemoryBuilder.h"
#include "Schedule/Group.h"
#include "named/Codegen/ToLLVM/RuntimeCalls.h"

#include "mlir/Analysis/SliceAnalysis.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;
using linalg::LinalgOp;

scf::ParallelOp nvptx::wrap(Operation *op) {
  LoopBuilder b(op);
  Value zero = b.index(0), one = b.index(1);
  auto loop = scf::ParallelOp::create(b, zero, one, one);
  op->moveBefore(loop.getBody()->getTerminator());
  return loop;
}

scf::ParallelOp nvptx::convertToLoops(LinalgOp op) {
  IRRewriter rewriter(op);
  if (!isa<linalg::GenericOp>(op.getOperation())) {
    FailureOr<linalg::GenericOp> generic =
        linalg::generalizeNamedOp(rewriter, op);
    if (failed(generic))
      return wrap(op);
    op = *generic;
  }
  auto isIndependent = [&](unsigned loop) {
    return !isReduction(op, loop) &&
           llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
             return Access(init).getSoleDim(loop);
           });
  };
  LoopOrder order = llvm::to_vector(llvm::seq(op.getNumLoops()));
  size_t parallel = moveToFront<unsigned>(order, isIndependent);
  if (parallel == 0)
    return wrap(op);

  auto generic = cast<linalg::GenericOp>(op.getOperation());
  (void)linalg::interchangeGenericOp(rewriter, generic, order);
  SmallVector<Attribute> iterators(
      parallel, linalg::IteratorTypeAttr::get(op.getContext(),
                                              utils::IteratorType::parallel));
  iterators.resize(order.size(),
                   linalg::IteratorTypeAttr::get(
                       op.getContext(), utils::IteratorType::reduction));
  generic.setIteratorTypesAttr(rewriter.getArrayAttr(iterators));
  rewriter.setInsertionPoint(op);
  FailureOr<linalg::LinalgLoops> loops =
      linalg::linalgOpToParallelLoops(rewriter, op);
  if (failed(loops))
    return wrap(op);
  op.erase();
  return cast<scf::ParallelOp>(loops->front());
}

/// Whether `op` is a lowered `cf.assert`.
static bool isCheck(Operation *op) {
  auto branch = dyn_cast<scf::IfOp>(op);
  return branch && op->getNumResults() == 0 && !branch.elseBlock() &&
         llvm::any_of(branch.thenBlock()->getOps<LLVM::CallOp>(),
                      [](LLVM::CallOp call) {
                        return reportsFailure(call.getCallee());
                      });
}

void nvptx::splitOffChecks(LinalgOp op) {
  auto body = llvm::make_pointer_range(*op.getBlock());
  auto isLoad = llvm::IsaPred<memref::LoadOp>;
  if (op.getNumReductionLoops() == 0 || llvm::none_of(body, isCheck) ||
      llvm::none_of(body, isLoad) || !llvm::all_of(body, [&](Operation *step) {
        return isCheck(step) || isLoad(step) || isPure(step);
      }))
    return;
  SetVector<Operation *> carried;
  for (Value total : op.getRegionOutputArgs())
    getForwardSlice(total, &carried);
  if (llvm::any_of(carried, isCheck))
    return;

  OpBuilder builder(op->getNextNode());
  auto bare = cast<LinalgOp>(builder.clone(*op));
  for (Operation &step : llvm::make_early_inc_range(*bare.getBlock()))
    if (isCheck(&step))
      step.erase();
  if (findObstacle(bare))
    return bare.erase();
  builder.setInsertionPoint(op);
  auto checks = linalg::GenericOp::create(
      builder, op.getLoc(), op->getOperands(), ValueRange(),
      op.getIndexingMapsArray(),
      SmallVector<utils::IteratorType>(op.getNumLoops(),
                                       utils::IteratorType::parallel));
  checks.getRegion().takeBody(op->getRegion(0));
  checks.getBody()->getTerminator()->setOperands({});
  op.erase();
}

void nvptx::convertToSerialLoops(Operation *root) {
  IRRewriter rewriter(root);
  root->walk([&](LinalgOp left) {
    rewriter.setInsertionPoint(left);
    if (succeeded(linalg::linalgOpToLoops(rewriter, left)))
      left.erase();
  });
}

bool nvptx::needsDevice(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), isOnDevice) &&
         llvm::none_of(op->getResultTypes(), llvm::IsaPred<MemRefType>) &&
         op->getName().getDialectNamespace() != "linalg" &&
         !isMemoryEffectFree(op) && !op->hasTrait<OpTrait::IsTerminator>() &&
         !isa<memref::LoadOp, memref::StoreOp, memref::CopyOp,
              memref::DeallocOp, CallOpInterface, RegionBranchOpInterface>(op);
}

scf::ParallelOp nvptx::wrapWithResults(Operation *op) {
  scf::ParallelOp loop = wrap(op);
  ImplicitLocOpBuilder before(op->getLoc(), loop), inside(op->getLoc(), op);
  ImplicitLocOpBuilder after(op->getLoc(), loop->getNextNode());
  auto pass = [&](Value value, ImplicitLocOpBuilder &from,
                  ImplicitLocOpBuilder &to) {
    Value cell = memref::AllocOp::create(
        before, MemRefType::get({}, value.getType(), AffineMap(),
                                getDeviceSpace(op->getContext())));
    auto store = memref::StoreOp::create(from, value, cell);
    auto load = memref::LoadOp::create(to, cell);
    store.setAlignment(kVectorBytes);
    load.setAlignment(kVectorBytes);
    memref::DeallocOp::create(after, cell);
    return std::make_pair(store, load);
  };
  for (OpOperand &operand : op->getOpOperands())
    if (isa<VectorType>(operand.get().getType()))
      operand.set(pass(operand.get(), before, inside).second);
  inside.setInsertionPointAfter(op);
  for (Value result : op->getResults()) {
    auto [store, load] = pass(result, inside, after);
    result.replaceAllUsesExcept(load, store);
  }
  return loop;
}
