// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Chooses and emits a GPU kernel for each group of ops and each parallel loop.

#include "DeviceMemory.h"
#include "Kernels.h"
#include "LoopKernels.h"
#include "ToLoops.h"
#include "named/Codegen/Loops/ReorderableRuns.h"
#include "named/Codegen/Passes.h"
#include "named/Codegen/ToLLVM/RuntimeCalls.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::named {
#define GEN_PASS_DEF_NVPTXEMITKERNELSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;
using linalg::LinalgOp;

/// Emits the first of `plans` whose condition holds.
template <typename Plan, typename Emit>
static Values emitFirst(KernelBuilder &b, ArrayRef<Plan> plans, Emit emit) {
  return b.branch(
      plans.front().condition,
      [&] {
        emit(plans.front());
        return Values();
      },
      [&] { return emitFirst(b, plans.drop_front(), emit); });
}

static void emitReduction(KernelBuilder &b, const Dataflow &flow,
                          OpOperand *main) {
  ReductionOrder order = orderReduction(flow, main);
  Nest nest(b, flow, order.runs);
  emitFirst<ReductionPlan>(
      b, planReduction(b, nest, order.isAcrossRows),
      [&](const ReductionPlan &plan) { emitReductionKernel(b, plan); });
}

static void emitGroup(KernelBuilder &b, const Dataflow &flow) {
  if (flow.writes.empty())
    return;
  if (std::optional<ContractionLoops> loops =
          matchContraction(flow.group.anchor)) {
    Matmul matmul = orderMatmul(flow, *loops, b.target);
    Nest nest(b, flow, matmul.runs);
    emitFirst<MatmulPlan>(b, planMatmul(b, nest, matmul),
                          [&](const MatmulPlan &plan) {
                            if (plan.tiling)
                              emitMatmulKernel(b, matmul, plan);
                            else
                              emitReduction(b, flow, plan.main);
                          });
  } else if (!flow.passes.empty()) {
    emitReduction(b, flow, /*main=*/nullptr);
  } else {
    Nest nest(b, flow, orderPointwise(flow));
    emitPointwiseKernel(b, nest, planPointwise(b, nest));
  }
}

/// Lets the rest of the pass find every index at the top of its body.
static void hoistIndex(linalg::IndexOp index) {
  Operation *first = &index->getParentOfType<LinalgOp>().getBlock()->front();
  if (index->getBlock() != first->getBlock())
    index->moveBefore(first);
}

/// Reports what `named-nvptx-place-on-device` would not have left.
static WalkResult checkPlaced(Operation *op) {
  if (isa_and_present<gpu::GPUDialect>(op->getDialect()))
    return emitError(op->getLoc())
           << "cannot compile '" << op->getName() << "'";
  auto isOnHost = [](Type type) {
    return isa<MemRefType>(type) && !isOnDevice(type);
  };
  if (isa<LinalgOp>(op) && llvm::any_of(op->getOperandTypes(), isOnHost))
    return op->emitOpError("expects its buffers in device memory");
  return WalkResult::advance();
}

static bool holdsLoopNest(scf::ParallelOp loop) {
  WalkResult search = loop.walk([](LinalgOp op) {
    return op.getNumLoops() == 0 ? WalkResult::advance()
                                 : WalkResult::interrupt();
  });
  return search.wasInterrupted();
}

/// Whether `loop` only stores single elements, at places that it loads.
static bool isScatter(scf::ForOp loop) {
  DenseSet<Value> loaded;
  auto isLoaded = [&](Value value) { return loaded.contains(value); };
  bool scatters = false;
  for (Operation &op : loop.getBody()->without_terminator()) {
    if (auto store = dyn_cast<memref::StoreOp>(op))
      scatters |= llvm::any_of(store.getIndices(), isLoaded);
    else if (!isa<memref::LoadOp>(op) && !isPureScalarOp(op))
      return false;
    if (isa<memref::LoadOp>(op) || llvm::any_of(op.getOperands(), isLoaded))
      loaded.insert_range(op.getResults());
  }
  return scatters && loop.getNumResults() == 0;
}

namespace {

class Emitter {
public:
  Emitter(ModuleOp module, const NVPTXPipelineOptions &options,
          const Target &target)
      : options(options), target(target), symbols(module),
        calls(module, CallStateAnalysis::Uses::All), runtime(module) {}

  void emitBlock(Block &block);

private:
  bool isScalarFunction(func::CallOp call);
  bool canRunOnDevice(scf::ParallelOp loop);
  /// Returns whether `loop` was replaced.
  bool emitLoop(scf::ParallelOp loop);
  void emitAsLoops(LinalgOp op);
  /// Replaces `ops`, which are adjacent, by what `emit` builds.
  void replace(ArrayRef<Operation *> ops, Location loc,
               function_ref<void(KernelBuilder &)> emit);

  const NVPTXPipelineOptions &options;
  Target target;
  SymbolTable symbols;
  CallStateAnalysis calls;
  RuntimeCalls runtime;
  DenseMap<Operation *, bool> scalarFunctions;
};

} // namespace

/// Whether the callee can be copied to the device as it is.
bool Emitter::isScalarFunction(func::CallOp call) {
  if (calls.usesCallState(call))
    return false;
  Operation *callee = symbols.lookup(call.getCallee());
  if (auto found = scalarFunctions.find(callee); found != scalarFunctions.end())
    return found->second;
  WalkResult search = callee->walk([&](Operation *op) {
    auto nested = dyn_cast<func::CallOp>(op);
    return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<MemRefType>) ||
                   (nested && !isScalarFunction(nested))
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return scalarFunctions[callee] = !search.wasInterrupted();
}

bool Emitter::canRunOnDevice(scf::ParallelOp loop) {
  WalkResult search = loop.walk([&](Operation *op) {
    bool isFit = !isa<CallOpInterface>(op) && !calls.usesCallState(op);
    if (auto call = dyn_cast<LLVM::CallOp>(op))
      isFit = reportsFailure(call.getCallee());
    else if (auto call = dyn_cast<func::CallOp>(op))
      isFit = isScalarFunction(call);
    return isFit ? WalkResult::advance() : WalkResult::interrupt();
  });
  return loop.getNumResults() == 0 && !search.wasInterrupted();
}

void Emitter::replace(ArrayRef<Operation *> ops, Location loc,
                      function_ref<void(KernelBuilder &)> emit) {
  KernelBuilder b(ops.back(), target, runtime);
  b.setLoc(loc);
  Operation *before = ops.back()->getPrevNode();
  emit(b);
  if (options.remarks) {
    SmallVector<StringRef> kinds;
    for (Operation *op = before ? before->getNextNode()
                                : &ops.back()->getBlock()->front();
         op != ops.back(); op = op->getNextNode())
      op->walk([&](gpu::LaunchOp launch) {
        kinds.push_back(launch.getFunctionAttr().getValue());
      });
    if (!kinds.empty())
      emitRemark(loc) << "runs as kernel " << llvm::join(kinds, " or ");
  }
  for (Operation *op : ops)
    op->erase();
}

bool Emitter::emitLoop(scf::ParallelOp loop) {
  if (!canRunOnDevice(loop))
    return false;
  // Only the host can find a constant on the device.
  loop.walk([&](memref::GetGlobalOp global) { global->moveBefore(loop); });
  scf::ForOp scan = options.optimize ? findScan(loop) : nullptr;
  replace(loop.getOperation(), loop.getLoc(), [&](KernelBuilder &b) {
    if (scan)
      emitScanKernel(b, loop, scan);
    else
      emitLoopKernel(b, loop);
  });
  return true;
}

void Emitter::emitAsLoops(LinalgOp op) {
  bool reduces = op.getNumReductionLoops() != 0;
  Location loc = op.getLoc();
  std::optional<StringRef> obstacle = findObstacle(op);
  scf::ParallelOp loop = convertToLoops(op);
  if (bool isWhole = holdsLoopNest(loop);
      options.optimize && obstacle && (isWhole || reduces))
    emitWarning(loc) << (isWhole ? "this op runs"
                                 : "each result of this op is computed")
                     << " on one thread of the GPU, because " << *obstacle;
  if (!emitLoop(loop))
    convertToSerialLoops(loop);
}

void Emitter::emitBlock(Block &block) {
  SmallVector<Operation *> others;
  for (Operation &op : block)
    if (op.getNumRegions() != 0 || needsDevice(&op))
      others.push_back(&op);
  auto canJoinGroup = [&](Operation *op) {
    auto linalgOp = dyn_cast<LinalgOp>(op);
    return linalgOp && options.optimize && !findObstacle(linalgOp);
  };
  llvm::erase_if(others, canJoinGroup);

  SmallVector<Group, 0> groups;
  for (ArrayRef<LinalgOp> run : findReorderableRuns(block, canJoinGroup))
    groups.append(formGroups(run));
  // Whether a buffer is used later shows only while its users are linalg ops.
  std::vector<Dataflow> flows(groups.begin(), groups.end());
  for (const Dataflow &flow : flows)
    replace(llvm::map_to_vector(
                flow.group.members,
                [](const Member &member) -> Operation * { return member.op; }),
            flow.group.anchor->getLoc(),
            [&](KernelBuilder &b) { emitGroup(b, flow); });

  for (Operation *op : others) {
    if (auto linalgOp = dyn_cast<LinalgOp>(op)) {
      emitAsLoops(linalgOp);
      continue;
    }
    if (needsDevice(op)) {
      emitWarning(op->getLoc())
          << "this op runs on one thread of the GPU, and the host waits for it";
      op = wrapWithResults(op);
    }
    if (auto loop = dyn_cast<scf::ForOp>(op);
        loop && (isScan(loop, &block) || isScatter(loop)))
      op = wrap(op);
    if (auto loop = dyn_cast<scf::ParallelOp>(op)) {
      bool holdsOps = holdsLoopNest(loop);
      Location loc = loop.getLoc();
      if (emitLoop(loop)) {
        if (holdsOps)
          emitWarning(loc) << "each iteration of this loop runs its ops on one "
                              "thread of the GPU";
        continue;
      }
      emitWarning(loc)
          << "the iterations of this parallel loop run one after another, "
             "because it allocates, reduces or calls a function on tensors";
    }
    for (Region &region : op->getRegions())
      for (Block &nested : region)
        emitBlock(nested);
  }
}

namespace {

struct EmitKernelsPass
    : named::impl::NVPTXEmitKernelsPassBase<EmitKernelsPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    NVPTXPipelineOptions options{chip,           tf32,    multiprocessors,
                                 /*toolkit=*/{}, remarks, optimize};
    llvm::Expected<Target> target = findTarget(options);
    if (!target) {
      emitError(module.getLoc()) << llvm::toString(target.takeError());
      return signalPassFailure();
    }
    if (failed(checkBuffers(module, /*isPlaced=*/true)) ||
        module.walk(checkPlaced).wasInterrupted())
      return signalPassFailure();
    convertStridedCopies(module);
    module.walk(hoistIndex);
    module.walk(restoreCombiners);
    module.walk(splitOffChecks);
    module.walk([](memref::PrefetchOp op) { op.erase(); });
    Emitter(module, options, *target).emitBlock(*module.getBody());
  }
};

} // namespace
