// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Located errors for programs that code generation cannot handle.

#include "Collectives.h"
#include "named/Codegen/Passes.h"
#include "named/Codegen/ToLLVM/RuntimeCalls.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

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
      symbol && !isa<ModuleOp>(op) && !isCollectiveDeclaration(op)) {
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

LogicalResult named::checkLowered(Operation *module) {
  // Casts surround any op that was left behind, which is the better culprit.
  Operation *culprit = nullptr;
  module->getRegion(0).walk<WalkOrder::PreOrder>([&](Operation *op) {
    StringRef dialect = op->getName().getDialectNamespace();
    if (llvm::is_contained({"llvm", "nvvm", "omp"}, dialect) ||
        op->getName().getStringRef() == "gpu.binary")
      return WalkResult::advance();
    bool isCast = isa<UnrealizedConversionCastOp>(op);
    if (!culprit || !isCast)
      culprit = op;
    return isCast ? WalkResult::advance() : WalkResult::interrupt();
  });
  if (!culprit)
    return success();
  return emitError(culprit->getLoc())
         << "cannot compile '" << culprit->getName() << "' of type "
         << FunctionType::get(module->getContext(), culprit->getOperandTypes(),
                              culprit->getResultTypes());
}

namespace {

struct CheckInputPass : CodegenPass<CheckInputPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CheckInputPass)
  static constexpr StringLiteral kName = "named-check-input";

  void runOnOperation() override {
    WalkResult result = getOperation()->walk<WalkOrder::PreOrder>(
        [](Operation *op) -> WalkResult { return checkOp(op); });
    if (result.wasInterrupted())
      signalPassFailure();
  }
};

struct CheckLoweredPass : CodegenPass<CheckLoweredPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(CheckLoweredPass)
  static constexpr StringLiteral kName = "named-check-lowered";

  void runOnOperation() override {
    if (failed(checkLowered(getOperation())))
      signalPassFailure();
  }
};

} // namespace

std::unique_ptr<Pass> named::createCheckInputPass() {
  return std::make_unique<CheckInputPass>();
}

std::unique_ptr<Pass> named::createCheckLoweredPass() {
  return std::make_unique<CheckLoweredPass>();
}
