// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Run-time errors. The runtime records the message and owns every buffer, so
// all that failing code has to do is return.

#include "Passes.h"
#include "RuntimeCalls.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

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

/// A block that leaves `function` after a failure. Callers ignore the value,
/// except that of an entry point, which is its status.
static Block *createExit(LLVM::LLVMFuncOp function) {
  OpBuilder builder(function.getContext());
  Location loc = function.getLoc();
  Block *exit = builder.createBlock(&function.getBody(), function.end());
  Type type = function.getFunctionType().getReturnType();
  SmallVector<Value, 1> result;
  if (isa<IntegerType>(type))
    result.push_back(LLVM::ConstantOp::create(builder, loc, type, 1));
  else if (!isa<LLVM::LLVMVoidType>(type))
    result.push_back(LLVM::PoisonOp::create(builder, loc, type));
  LLVM::ReturnOp::create(builder, loc, result);
  return exit;
}

static void exitIfFailed(LLVM::CallOp call, Block *exit,
                         RuntimeCalls &runtime) {
  Location loc = call.getLoc();
  Block *block = call->getBlock();
  Block *rest = block->splitBlock(call->getNextNode());
  auto builder = OpBuilder::atBlockEnd(block);
  StringRef callee = call.getCallee().value_or("");
  Value failed;
  if (callee == kFail || callee == kFailComparison) {
    failed = LLVM::ConstantOp::create(builder, loc, builder.getI1Type(), 1);
  } else {
    bool failsWithNull = callee == kAllocate || callee == kExport;
    Value value = failsWithNull ? call.getResult()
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
  SmallVector<LLVM::CallOp> calls;
  function.walk([&](LLVM::CallOp call) {
    if (analysis.usesCallState(call))
      calls.push_back(call);
  });
  Block *exit = nullptr;
  // From the last, so that each op moves to a new block only once.
  for (LLVM::CallOp call : llvm::reverse(calls)) {
    Location loc = call.getLoc();
    if (call->getParentOp() != function)
      return emitError(loc) << "cannot compile an allocation or check inside '"
                            << call->getParentOp()->getName() << "'";
    StringRef callee = call.getCallee().value_or("");
    if (callee == kRelease)
      continue;
    if (!exit)
      exit = createExit(function);
    exitIfFailed(call, exit, runtime);
    bool isEntryPoint = function.getLinkage() == LLVM::Linkage::External;
    if (callee.starts_with(kRuntimePrefix) || isEntryPoint)
      continue;
    OpBuilder builder(call);
    runtime.call(builder, loc, kCheckStack, runtime.message(builder, loc));
    exitIfFailed(cast<LLVM::CallOp>(call->getPrevNode()), exit, runtime);
  }
  return success();
}

namespace {

struct LowerAssertsPass : CodegenPass<LowerAssertsPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerAssertsPass)
  static constexpr StringLiteral kName = "named-lower-asserts";

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, LLVM::LLVMDialect, scf::SCFDialect>();
  }

  void runOnOperation() override {
    RuntimeCalls runtime(getOperation());
    getOperation().walk([&](cf::AssertOp op) { lowerAssert(op, runtime); });
  }
};

struct PropagateFailuresPass : CodegenPass<PropagateFailuresPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PropagateFailuresPass)
  static constexpr StringLiteral kName = "named-propagate-failures";

  void runOnOperation() override {
    CallStateAnalysis analysis(getOperation());
    RuntimeCalls runtime(getOperation());
    for (auto function : getOperation().getOps<LLVM::LLVMFuncOp>())
      if (failed(propagateFailures(function, analysis, runtime)))
        return signalPassFailure();
  }
};

} // namespace

std::unique_ptr<Pass> named::createLowerAssertsPass() {
  return std::make_unique<LowerAssertsPass>();
}

std::unique_ptr<Pass> named::createPropagateFailuresPass() {
  return std::make_unique<PropagateFailuresPass>();
}
