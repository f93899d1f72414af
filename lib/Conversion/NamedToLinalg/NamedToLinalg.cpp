// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Erases names, then lowers each op by its signature and its family's table.

#include "named/Conversion/NamedToLinalg/Passes.h"

#include "Families/Collective.h"
#include "OpLowering.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

namespace mlir::named {
#define GEN_PASS_DEF_CONVERTNAMEDTOLINALGPASS
#include "named/Conversion/NamedToLinalg/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

namespace {
/// Lowers in program order, so that sizes are known before their uses. It needs
/// no pattern driver: no type changes, and no lowering makes a `named` op.
class ModuleLowering {
public:
  explicit ModuleLowering(const ErasedOps &erased) : erased(erased) {
    addActivationLowerings(table);
    collectives.addLowerings(table);
    addCreationLowerings(table);
    addLayerLowerings(table);
    addLookupLowerings(table);
    addMaskLowerings(table);
    addMoveLowerings(table);
    addOrderLowerings(table);
    addPointwiseLowerings(table);
    addProductLowerings(table);
    addRandomLowerings(table);
    addReductionLowerings(table);
    addScanLowerings(table);
    addShapeLowerings(table);
    addWindowLowerings(table);
  }

  LogicalResult run(ModuleOp module);

private:
  LogicalResult lowerRegions(Operation *parent);
  LogicalResult lower(Operation *op, const ErasedOp &original);

  const ErasedOps &erased;
  CollectiveLowering collectives;
  LoweringTable table;
  SizeTracker tracker;
  UnitInsertions unitInsertions;
  /// Erased last, since the tracker holds on to ops and values.
  SmallVector<Operation *> lowered;
};
} // namespace

LogicalResult ModuleLowering::lower(Operation *op, const ErasedOp &original) {
  auto described = dyn_cast<SignatureOpInterface>(op);
  if (!described)
    return success();
  bool isOurs = isa<NamedDialect>(op->getDialect());
  RuleOr<Signature> signature = described.getSignature(getWrittenOperands(op));
  assert((signature || !isOurs) && "erasure leaves our ops no need of names");
  if (!signature)
    return success();
  tracker.setLoc(op->getLoc());
  AxisSizes sizes(op, *signature, original, tracker);

  SmallVector<Value, 2> results(op->getResults());
  if (isOurs) {
    const LoweringTable::Lowering *lowering = table.find(op);
    if (!lowering)
      return emitAt(op) << "has no lowering to linalg";
    OpLowering context(op, *signature, sizes, unitInsertions);
    // All results of an op have the same sizes.
    ArrayRef<OpFoldResult> shape = sizes.getResultSizes(0);
    if (!CollectiveLowering::isCollective(op) &&
        llvm::is_contained(shape,
                           OpFoldResult(context.builder.getIndexAttr(0))))
      for (Value &result : results)
        result = tensor::EmptyOp::create(context.builder, op->getLoc(), shape,
                                         getElementTypeOrSelf(result));
    else
      results = (*lowering)(context);
    if (llvm::is_contained(results, Value()))
      return failure();
    for (auto [result, type] : llvm::zip_equal(results, op->getResultTypes()))
      result = context.castTo(result, type);
    op->replaceAllUsesWith(results);
    lowered.push_back(op);
  }

  // An operand's sizes must stay ones that are known wherever it is.
  for (auto [index, result] : llvm::enumerate(results)) {
    ArrayRef<OpFoldResult> known = sizes.getResultSizes(index);
    if (!known.empty() && !llvm::is_contained(known, OpFoldResult()) &&
        result.getParentBlock() == op->getBlock())
      tracker.setSizes(result, known);
  }
  return success();
}

LogicalResult ModuleLowering::lowerRegions(Operation *parent) {
  for (Region &region : parent->getRegions()) {
    for (Block &block : region) {
      tracker.enterBlock(&block);
      for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
        if (collectives.lowerWithoutSignature(op))
          lowered.push_back(op);
        auto original = erased.find(op);
        if (original != erased.end() && failed(lower(op, original->second)))
          return failure();
        if (failed(lowerRegions(op)))
          return failure();
      }
      tracker.leaveBlock();
    }
  }
  return success();
}

LogicalResult ModuleLowering::run(ModuleOp module) {
  DenseSet<Operation *> before;
  module.walk([&](Operation *op) { before.insert(op); });
  LogicalResult result = lowerRegions(module);
  collectives.sinkChecks();
  for (Operation *op : lowered)
    op->erase();

  // Drop what lowering built and nothing came to use, such as reshapes that
  // were read past. Kernels stay, as the user's own dead ops do.
  module.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (op->use_empty() && !op->getNumRegions() && !before.contains(op) &&
        isOpTriviallyDead(op))
      op->erase();
  });
  return result;
}

namespace {
struct ConvertNamedToLinalgPass
    : CheckingPass<
          named::impl::ConvertNamedToLinalgPassBase<ConvertNamedToLinalgPass>> {
  using CheckingPass::CheckingPass;

  void getDependentDialects(DialectRegistry &registry) const override {
    CheckingPass::getDependentDialects(registry);
    registry.insert<func::FuncDialect>();
  }

  void runWith(const NameAnalysis &analysis) override {
    ErasedOps erased;
    eraseNames(analysis, &erased);
    if (failed(ModuleLowering(erased).run(getOperation())))
      signalPassFailure();
  }
};
} // namespace
