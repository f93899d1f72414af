// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Replaces scheduled ops by their kernels.

#include "PanelCache.h"
#include "named/Codegen/Passes.h"
#include "named/Codegen/ToLLVM/Outline.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

namespace mlir::named {
#define GEN_PASS_DEF_CPUEMITKERNELSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::cpu;

/// Up to this many kernels are launched from where their ops are.
constexpr size_t kMaxInlineLaunches = 8;

namespace {
struct PendingKernel {
  SmallVector<ScheduledOp, 1> ops;
  /// Null, or an op that uses the buffers of a `PanelCache`, and moves along
  /// with `ops`.
  UnrealizedConversionCastOp cache = {};
};
} // namespace

/// Moves the ops and their temporaries into a function, and calls it. If there
/// is an equal function already, calls that instead and returns false.
static bool outline(KernelModule &module, FunctionSet &functions,
                    const PendingKernel &kernel) {
  SmallVector<linalg::LinalgOp> members = getOps(kernel.ops);
  SetVector<Operation *> allocations;
  for (linalg::LinalgOp op : members)
    for (Value result : op.getDpsInits())
      if (isTemporary(result, members))
        allocations.insert(result.getDefiningOp());
  SmallVector<Operation *> moved(allocations.getArrayRef());
  if (kernel.cache)
    moved.push_back(kernel.cache);
  llvm::append_range(moved, members);
  for (Operation *allocation : allocations)
    llvm::copy_if(allocation->getUsers(), std::back_inserter(moved),
                  llvm::IsaPred<memref::DeallocOp>);

  Location loc = members.back().getLoc();
  OpBuilder builder(members.back());
  OwningOpRef<func::FuncOp> function =
      func::FuncOp::create(loc, "launch", builder.getFunctionType({}, {}));
  markScheduled(*function);
  auto body = OpBuilder::atBlockEnd(function->addEntryBlock());
  Operation *end = func::ReturnOp::create(body, loc);
  // Its callee and operands are not known yet, but its place is.
  auto call = func::CallOp::create(builder, loc, *function, ValueRange());
  forgetOffsets(moved, call);
  for (Operation *op : moved)
    op->moveBefore(end);
  call->setOperands(isolate(*function));
  auto callee = cast<func::FuncOp>(functions.insert(*function));
  bool isNew = callee == *function;
  if (isNew)
    module.symbols.insert(function.release());
  call.setCallee(callee.getName());
  return isNew;
}

static void emitKernel(KernelModule &module, const PendingKernel &kernel) {
  ArrayRef<ScheduledOp> ops = kernel.ops;
  std::optional<PanelCache> cache;
  if (Operation *buffers = kernel.cache) {
    cache = {buffers->getOperand(0), buffers->getOperand(1)};
    buffers->erase();
  }
  KernelBuilder b(ops.front().op);
  if (ops.front().schedule.rowBlock != 0)
    emitAttentionKernel(b, module, ops);
  else if (llvm::any_of(ops, [](const ScheduledOp &op) {
             return op.schedule.isMatmul();
           }))
    emitMatmulKernel(b, module, ops, cache);
  else if (ops.size() > 1)
    emitRowKernel(b, module, ops);
  else
    emitVectorKernel(b, module, Nest(b, ops.front()));
  for (const ScheduledOp &op : ops)
    op.op->erase();
}

namespace {

struct EmitKernelsPass : named::impl::CPUEmitKernelsPassBase<EmitKernelsPass> {
  void runOnOperation() override {
    SmallVector<PendingKernel, 0> kernels;
    WalkResult result =
        getOperation().walk([&](linalg::LinalgOp op) -> WalkResult {
          if (!op->hasAttr(Schedule::kAttrName))
            return success();
          FailureOr<Schedule> schedule = Schedule::read(op);
          if (failed(schedule))
            return failure();
          if (!schedule->fused || kernels.empty() ||
              kernels.back().ops.back().op != op->getPrevNode())
            kernels.emplace_back();
          kernels.back().ops.push_back({op, *schedule});
          return success();
        });
    if (result.wasInterrupted() ||
        llvm::any_of(kernels, [](const PendingKernel &kernel) {
          return failed(verifyKernel(kernel.ops));
        }))
      return signalPassFailure();

    PanelCacheFinder finder;
    for (PendingKernel &kernel : kernels) {
      if (std::optional<PanelCache> cache = finder.allocate(kernel.ops)) {
        OpBuilder builder(kernel.ops.front().op);
        kernel.cache = UnrealizedConversionCastOp::create(
            builder, cache->panels.getLoc(), TypeRange(),
            ValueRange{cache->panels, cache->isFilled});
      }
    }

    KernelModule module(getOperation());
    // LLVM takes more than linear time in the size of a function, and the
    // layers of a model repeat their kernels.
    FunctionSet launches;
    if (kernels.size() > kMaxInlineLaunches)
      llvm::erase_if(kernels, [&](const PendingKernel &kernel) {
        return !outline(module, launches, kernel);
      });
    for (const PendingKernel &kernel : kernels)
      emitKernel(module, kernel);
  }
};

} // namespace
