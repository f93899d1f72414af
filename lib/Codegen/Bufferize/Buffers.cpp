// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers strided copies, and hoists stack buffers.

#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace mlir::named {
#define GEN_PASS_DEF_LOWERSTRIDEDCOPIESPASS
#define GEN_PASS_DEF_PLACESTACKBUFFERSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

static void lowerStridedCopy(memref::CopyOp copy) {
  auto source = dyn_cast<MemRefType>(copy.getSource().getType());
  auto target = dyn_cast<MemRefType>(copy.getTarget().getType());
  if (!source || !target ||
      (source.getLayout().isIdentity() && target.getLayout().isIdentity()))
    return;
  OpBuilder builder(copy);
  Location loc = copy.getLoc();
  int64_t rank = source.getRank();
  SmallVector<Value> starts(rank,
                            arith::ConstantIndexOp::create(builder, loc, 0));
  SmallVector<Value> steps(rank,
                           arith::ConstantIndexOp::create(builder, loc, 1));
  SmallVector<Value> sizes;
  for (int64_t dim = 0; dim < rank; ++dim)
    sizes.push_back(
        builder.createOrFold<memref::DimOp>(loc, copy.getSource(), dim));
  scf::buildLoopNest(
      builder, loc, starts, sizes, steps,
      [&](OpBuilder &body, Location, ValueRange indices) {
        Value element =
            memref::LoadOp::create(body, loc, copy.getSource(), indices);
        memref::StoreOp::create(body, loc, element, copy.getTarget(), indices);
      });
  copy.erase();
}

/// The op whose region becomes a function with a stack frame of its own.
static Operation *getFrame(Operation *op) {
  do
    op = op->getParentOp();
  while (op && !isa<FunctionOpInterface>(op) &&
         op->getName().getStringRef() != "omp.parallel");
  return op;
}

static void hoistToFrame(memref::AllocaOp alloca) {
  // Iterations cannot share a buffer that one hands to the next.
  bool escapes = llvm::any_of(alloca->getUsers(), [](Operation *user) {
    return user->hasTrait<OpTrait::IsTerminator>();
  });
  Operation *frame = getFrame(alloca);
  if (!frame || escapes || alloca->getNumOperands() != 0)
    return;
  Block &entry = frame->getRegion(0).front();
  if (alloca != &entry.front())
    alloca->moveBefore(&entry.front());
}

static void removeScope(memref::AllocaScopeOp scope) {
  IRRewriter rewriter(scope);
  Location loc = scope.getLoc();
  Block &body = scope.getBodyRegion().front();
  Operation *terminator = body.getTerminator();
  if (body.walk([](memref::AllocaOp) { return WalkResult::interrupt(); })
          .wasInterrupted()) {
    Value top = LLVM::StackSaveOp::create(
        rewriter, loc, rewriter.getType<LLVM::LLVMPointerType>());
    rewriter.setInsertionPoint(terminator);
    LLVM::StackRestoreOp::create(rewriter, loc, top);
  }
  rewriter.inlineBlockBefore(&body, scope);
  rewriter.replaceOp(scope, terminator->getOperands());
  rewriter.eraseOp(terminator);
}

namespace {

struct LowerStridedCopiesPass
    : named::impl::LowerStridedCopiesPassBase<LowerStridedCopiesPass> {
  void runOnOperation() override { getOperation().walk(lowerStridedCopy); }
};

struct PlaceStackBuffersPass
    : named::impl::PlaceStackBuffersPassBase<PlaceStackBuffersPass> {
  void runOnOperation() override {
    getOperation().walk(hoistToFrame);
    getOperation().walk(removeScope);
  }
};

} // namespace
