// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Erases names, decomposes composite ops, and lowers each core op by its
// signature and its family's table.

#include "named/Conversion/NamedToLinalg/Passes.h"

#include "Composites.h"
#include "Families/Collective.h"
#include "Families/Control.h"
#include "OpLowering.h"
#include "named/Dialect/Named/IR/CollectiveOps.h"
#include "named/Dialect/Named/IR/Diagnostics.h"
#include "named/Dialect/Named/IR/IndexingOps.h"
#include "named/Dialect/Named/IR/NamedDialect.h"
#include "named/Dialect/Named/IR/NamedInterfaces.h"
#include "named/Transforms/Decompose/Decompositions.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "mlir/Pass/PassRegistry.h"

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
    collectives.addLowerings(table);
    addContractionLowerings(table);
    addCreationLowerings(table);
    addIndexingLowerings(table);
    addLayerLowerings(table);
    addOrderLowerings(table);
    addPointwiseLowerings(table);
    addRandomLowerings(table);
    addReductionLowerings(table);
    addShapeLowerings(table);
    addWindowLowerings(table);
  }

  /// Null unless the op is core and has a signature.
  const LoweringFn *find(OperationName name) const;
  LogicalResult run(ModuleOp module);

private:
  LogicalResult lowerRegions(Operation *parent);
  LogicalResult lowerOps(Block &block);
  LogicalResult lower(Operation *op);
  ErasedOp describePart(Operation *part, Operation *composite) const;

  const ErasedOps &erased;
  CollectiveLowering collectives;
  CompositeParts parts;
  Lowerings table;
  SizeTracker tracker;
  UnitInsertions unitInsertions;
  /// Erased last, since the tracker holds on to ops and values.
  SmallVector<Operation *> lowered;
};
} // namespace

const LoweringFn *ModuleLowering::find(OperationName name) const {
  static const LoweringFn view = [](OpLowering &l) {
    return l.toResult(l.operand(0));
  };
  static const LoweringFn pointwise = [](OpLowering &l) {
    return l.toResult(
        l.mapToResult(l.operands(), [&](Scalars &s, ValueRange x) {
          return (*findScalarBody(l.op->getName()))(s, l.op, x);
        }));
  };
  if (const LoweringFn *own = table.find(name))
    return own;
  if (name.hasTrait<IsView>())
    return &view;
  return findScalarBody(name) ? &pointwise : nullptr;
}

/// Makes the messages of a part's checks speak of the op that the user wrote.
ErasedOp ModuleLowering::describePart(Operation *part,
                                      Operation *composite) const {
  const ErasedOp &written = erased.at(composite);
  ErasedOp description{written.name, getWrittenOperands(part),
                       getWrittenDims(part->getResult(0).getType())};
  for (auto [own, other, dims, names] :
       llvm::zip(part->getOperands(), composite->getOperands(),
                 description.operands, written.operands))
    if (own == other)
      dims = names;
  // A table of the input's rank stands for the input.
  if (isa<LookupOp>(part) &&
      description.operands[0].size() == written.operands[0].size())
    description.operands[0] = written.operands[0];
  return description;
}

LogicalResult ModuleLowering::lower(Operation *op) {
  Operation *composite = parts.getComposite(op);
  auto described = dyn_cast<SignatureOpInterface>(op);
  if (!described || (!composite && !erased.contains(op)))
    return success();
  bool isOurs = isa<NamedDialect>(op->getDialect());
  RuleOr<Signature> signature = described.getSignature(getWrittenOperands(op));
  assert((signature || !isOurs) && "erasure leaves our ops no need of names");
  if (!signature)
    return success();
  OwningOpRef<Operation *> standIn = parts.createStandIn(op, *signature);
  Operation *subject = standIn ? standIn.get() : op;
  ErasedOp original =
      composite ? describePart(subject, composite) : erased.at(op);
  tracker.setLoc(op->getLoc());
  AxisSizes sizes(subject, *signature, original, tracker);
  if (isComposite(op->getName())) {
    lowered.push_back(op);
    return success();
  }

  Results results(op->getResults());
  if (isOurs) {
    const LoweringFn *lowering = find(op->getName());
    if (!lowering)
      return emitAt(op) << "has no lowering to linalg";
    OpLowering context(subject, *signature, sizes, unitInsertions,
                       getMainElementType(op));
    // All results of an op have the same sizes.
    ArrayRef<OpFoldResult> shape = sizes.getResultSizes(0);
    if (!op->hasTrait<IsCollective>() &&
        llvm::is_contained(shape,
                           OpFoldResult(context.builder.getIndexAttr(0))))
      for (Value &result : results)
        result = tensor::EmptyOp::create(context.builder, op->getLoc(), shape,
                                         getElementTypeOrSelf(result));
    else
      results = standIn ? Results{parts.lowerFused(context, op)}
                        : (*lowering)(context);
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

LogicalResult ModuleLowering::lowerOps(Block &block) {
  for (Operation *op : llvm::to_vector(llvm::make_pointer_range(block))) {
    if (auto scan = dyn_cast<ScanOp>(op)) {
      if (failed(lowerScan(scan, erased.at(op), tracker,
                           [&](Block &body) { return lowerOps(body); })))
        return failure();
      lowered.push_back(op);
      continue;
    }
    if (CollectiveLowering::lacksSignature(op->getName())) {
      collectives.lowerWithoutSignature(op);
      lowered.push_back(op);
    } else if (parts.isFused(op)) {
      lowered.push_back(op);
    } else if (failed(lower(op))) {
      return failure();
    }
    if (failed(lowerRegions(op)))
      return failure();
    followBranchSizes(op, tracker);
  }
  return success();
}

LogicalResult ModuleLowering::lowerRegions(Operation *parent) {
  for (Region &region : parent->getRegions()) {
    for (Block &block : region) {
      tracker.enterBlock(&block);
      if (failed(lowerOps(block)))
        return failure();
      tracker.leaveBlock();
    }
  }
  return success();
}

LogicalResult ModuleLowering::run(ModuleOp module) {
  DenseSet<Operation *> before;
  module.walk([&](Operation *op) { before.insert(op); });
  if (failed(parts.decompose(module)))
    return failure();
  LogicalResult result = lowerRegions(module);
  collectives.sinkChecks();
  for (Operation *op : llvm::reverse(lowered))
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

struct TestLoweringsPass
    : PassWrapper<TestLoweringsPass, OperationPass<ModuleOp>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(TestLoweringsPass)

  StringRef getArgument() const override { return "test-named-lowerings"; }
  StringRef getDescription() const override {
    return "List which ops of each loaded dialect are core or composite (for "
           "tests; not stable)";
  }

  void runOnOperation() override {
    ErasedOps none;
    ModuleLowering lowering(none);
    for (RegisteredOperationName name :
         getContext().getRegisteredOperations()) {
      bool isCore = lowering.find(name) ||
                    CollectiveLowering::lacksSignature(name) ||
                    llvm::is_contained({ScanOp::getOperationName(),
                                        YieldOp::getOperationName()},
                                       name.getStringRef());
      llvm::outs() << name << ":" << (isCore ? " core" : "")
                   << (isComposite(name) ? " composite" : "");
      if (StringRef reason = getReasonForLowering(name); !reason.empty())
        llvm::outs() << " since " << reason;
      llvm::outs() << "\n";
    }
  }
};
} // namespace

void named::registerLoweringTestPasses() {
  PassRegistration<TestLoweringsPass>();
}
