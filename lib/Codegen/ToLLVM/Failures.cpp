// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Run-time errors. The runtime records the message and owns every buffer, so
// all that failing code has to do is return.

#include "named/Codegen/Passes.h"
#include "named/Codegen/ToLLVM/RuntimeCalls.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::named {
#define GEN_PASS_DEF_LOWERASSERTSPASS
#define GEN_PASS_DEF_PROPAGATEFAILURESPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

/// The operands of the comparison that defines `condition`, as i64, if any.
static SmallVector<Value> getComparedValues(OpBuilder &builder, Location loc,
                                            Value condition) {
  auto compare = condition.getDefiningOp<arith::CmpIOp>();
  if (!compare)
    return {};
  Type type = compare.getLhs().getType();
  if (!type.isIndex() && type.getIntOrFloatBitWidth() > 64)
    return {};
  using Predicate = arith::CmpIPredicate;
  bool isUnsigned =
      type.isInteger(1) || llvm::is_contained({Predicate::ult, Predicate::ule,
                                               Predicate::ugt, Predicate::uge},
                                              compare.getPredicate());
  Type i64 = builder.getI64Type();
  return llvm::map_to_vector(compare->getOperands(), [&](Value value) -> Value {
    if (type == i64)
      return value;
    if (type.isIndex())
      return arith::IndexCastOp::create(builder, loc, i64, value);
    if (isUnsigned)
      return arith::ExtUIOp::create(builder, loc, i64, value);
    return arith::ExtSIOp::create(builder, loc, i64, value);
  });
}

static void lowerAssert(cf::AssertOp op, RuntimeCalls &runtime) {
  OpBuilder builder(op);
  Location loc = op.getLoc();
  Value violated = arith::XOrIOp::create(
      builder, loc, op.getArg(),
      arith::ConstantOp::create(builder, loc, builder.getBoolAttr(true)));
  auto branch =
      scf::IfOp::create(builder, loc, violated, /*withElseRegion=*/false);
  builder.setInsertionPointToStart(branch.thenBlock());
  SmallVector<Value> operands = {runtime.message(builder, loc, op.getMsg())};
  operands.append(getComparedValues(builder, loc, op.getArg()));
  runtime.call(builder, loc, operands.size() == 1 ? kFail : kFailComparison,
               operands);
  op.erase();
}

/// A block that leaves `region`, a function's or a parallel loop's, after a
/// failure. Callers ignore the value, except that of an entry point, which is
/// its status.
static Block *createExit(Region &region) {
  OpBuilder builder(region.getContext());
  Location loc = region.getLoc();
  Block *exit = builder.createBlock(&region, region.end());
  auto function = dyn_cast<LLVM::LLVMFuncOp>(region.getParentOp());
  if (!function) {
    // The runtime has ended the thread's share.
    LLVM::UnreachableOp::create(builder, loc);
    return exit;
  }
  Type type = function.getFunctionType().getReturnType();
  SmallVector<Value, 1> result;
  if (isa<IntegerType>(type))
    result.push_back(LLVM::ConstantOp::create(builder, loc, type, 1));
  else if (!isa<LLVM::LLVMVoidType>(type))
    result.push_back(LLVM::PoisonOp::create(builder, loc, type));
  LLVM::ReturnOp::create(builder, loc, result);
  return exit;
}

/// Empty unless `op` is a direct call.
static StringRef getCallee(Operation *op) {
  auto call = dyn_cast<LLVM::CallOp>(op);
  return call ? call.getCallee().value_or("") : "";
}

/// `op` is a call or a parallel region.
static void exitIfFailed(Operation *op, Block *exit, RuntimeCalls &runtime) {
  Location loc = op->getLoc();
  Block *block = op->getBlock();
  Block *rest = block->splitBlock(op->getNextNode());
  auto builder = OpBuilder::atBlockEnd(block);
  StringRef callee = getCallee(op);
  Value failed;
  if (reportsFailure(callee)) {
    failed = LLVM::ConstantOp::create(builder, loc, builder.getI1Type(), 1);
  } else {
    bool failsWithNull =
        (callee == kAllocate || callee == kExport) && op->getNumResults() == 1;
    Value value = failsWithNull ? op->getResult(0)
                                : runtime.call(builder, loc, kFailed, {},
                                               builder.getI32Type());
    failed = LLVM::ICmpOp::create(
        builder, loc,
        failsWithNull ? LLVM::ICmpPredicate::eq : LLVM::ICmpPredicate::ne,
        value, LLVM::ZeroOp::create(builder, loc, value.getType()));
  }
  LLVM::CondBrOp::create(builder, loc, failed, exit, rest);
}

static LogicalResult propagateFailures(LLVM::LLVMFuncOp function,
                                       const CallStateAnalysis &analysis,
                                       RuntimeCalls &runtime) {
  SetVector<Operation *> fallible;
  function.walk([&](LLVM::CallOp call) {
    if (!analysis.usesCallState(call) || getCallee(call) == kRelease)
      return;
    if (auto team = call->getParentOfType<omp::ParallelOp>())
      fallible.insert(team);
    fallible.insert(call);
  });
  DenseMap<Region *, Block *> exits;
  // From the last, so that each op moves to a new block only once.
  for (Operation *op : llvm::reverse(fallible)) {
    Location loc = op->getLoc();
    if (!isa<LLVM::LLVMFuncOp, omp::LoopNestOp>(op->getParentOp()))
      return emitError(loc) << "cannot compile an allocation or check inside '"
                            << op->getParentOp()->getName() << "'";
    Block *&exit = exits[op->getParentRegion()];
    if (!exit)
      exit = createExit(*op->getParentRegion());
    exitIfFailed(op, exit, runtime);
    bool isEntryPoint = function.getLinkage() == LLVM::Linkage::External;
    if (!isa<LLVM::CallOp>(op) || getCallee(op).starts_with(kRuntimePrefix) ||
        isEntryPoint)
      continue;
    OpBuilder builder(op);
    runtime.call(builder, loc, kCheckStack, runtime.message(builder, loc));
    exitIfFailed(op->getPrevNode(), exit, runtime);
  }
  return success();
}

namespace {

struct LowerAssertsPass : named::impl::LowerAssertsPassBase<LowerAssertsPass> {
  void runOnOperation() override {
    RuntimeCalls runtime(getOperation());
    getOperation().walk([&](cf::AssertOp op) { lowerAssert(op, runtime); });
  }
};

struct PropagateFailuresPass
    : named::impl::PropagateFailuresPassBase<PropagateFailuresPass> {
  void runOnOperation() override {
    CallStateAnalysis analysis(getOperation(), CallStateAnalysis::Uses::All);
    RuntimeCalls runtime(getOperation());
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>())
      if (failed(propagateFailures(function, analysis, runtime)))
        return signalPassFailure();
  }
};

} // namespace
