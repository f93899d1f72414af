// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Located errors for programs that code generation cannot handle.

#include "named/Codegen/Passes.h"
#include "named/Codegen/RuntimeSymbols.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

namespace mlir::named {
#define GEN_PASS_DEF_CHECKINPUTPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

/// Each dimension becomes a level of nesting in loops.
constexpr int64_t kMaxRank = 64;

static LogicalResult checkType(Type type, Location loc) {
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped)
    return success();
  if (!shaped.hasRank())
    return emitError(loc) << "cannot compile the unranked type " << type;
  if (shaped.getRank() > kMaxRank)
    return emitError(loc) << "rank " << shaped.getRank()
                          << " is over the limit of " << kMaxRank;
  Type element = shaped.getElementType();
  int64_t bytes = element.isIntOrFloat()
                      ? llvm::divideCeil(element.getIntOrFloatBitWidth(), 8)
                      : sizeof(int64_t);
  for (int64_t size : shaped.getShape())
    if (size > 0 && llvm::MulOverflow(bytes, size, bytes))
      return emitError(loc) << "the size in bytes of " << type << " overflows";
  return success();
}

/// Whether `op` is named as a collective. `named-mark-collectives` checks the
/// rest of its declaration.
static bool declaresCollective(Operation *op) {
  auto function = dyn_cast<func::FuncOp>(op);
  return function && function.isExternal() &&
         !getCollective(function.getName()).empty();
}

static LogicalResult checkOp(Operation *op) {
  if (isa<ModuleOp>(op) && op->getParentOp())
    return emitError(op->getLoc(), "cannot compile a nested module");
  // It lowers to calls of MLIR's test library, which is not linked.
  if (op->getName().getStringRef() == "vector.print")
    return emitError(op->getLoc(),
                     "cannot compile 'vector.print'; return the value instead");
  // The runtime has only what the pipeline's own parallel loops need.
  if (op->getName().getDialectNamespace() == "omp")
    return emitError(op->getLoc())
           << "cannot compile '" << op->getName() << "'; use 'scf.forall'";
  if (auto symbol = dyn_cast<SymbolOpInterface>(op);
      symbol && !isa<ModuleOp>(op) && !declaresCollective(op)) {
    StringRef name = symbol.getName();
    if (name.starts_with(kRuntimePrefix) || name.starts_with("llvm.") ||
        llvm::any_of(name, [](unsigned char c) { return c < ' '; }))
      return emitError(op->getLoc())
             << "the symbol name " << symbol.getNameAttr() << " is reserved";
    auto function = dyn_cast<FunctionOpInterface>(op);
    if (function && function.isExternal())
      return emitError(op->getLoc())
             << "cannot compile function '" << name << "', which has no body";
  }
  for (Type type : op->getResultTypes())
    if (failed(checkType(type, op->getLoc())))
      return failure();
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (BlockArgument argument : block.getArguments())
        if (failed(checkType(argument.getType(), argument.getLoc())))
          return failure();
  return success();
}

namespace {

struct CheckInputPass : named::impl::CheckInputPassBase<CheckInputPass> {
  void runOnOperation() override {
    WalkResult result = getOperation()->walk<WalkOrder::PreOrder>(
        [](Operation *op) -> WalkResult { return checkOp(op); });
    if (result.wasInterrupted())
      signalPassFailure();
  }
};

} // namespace
