// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The passes that mark and check bounds. Each op of a user's program is either
// harmless, checked at run time or rejected.

#include "Bounds.h"

#include "OpChecker.h"
#include "named/Codegen/Passes.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/RuntimeOpVerification.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Dialect/Vector/Transforms/Passes.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"

namespace mlir::named {
#define GEN_PASS_DEF_MARKBOUNDSPASS
#define GEN_PASS_DEF_CHECKBOUNDSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

constexpr StringLiteral kMark = "check_bounds_as";

template <typename... Types>
static bool hasType(Operation *op) {
  return llvm::any_of(op->getOperandTypes(), llvm::IsaPred<Types...>) ||
         llvm::any_of(op->getResultTypes(), llvm::IsaPred<Types...>);
}

static bool hasOneShape(Operation *op) {
  SmallVector<ArrayRef<int64_t>> shapes;
  for (Type type :
       llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()))
    if (auto tensor = dyn_cast<RankedTensorType>(type))
      shapes.push_back(tensor.getShape());
  return llvm::all_equal(shapes);
}

/// Whether `op` needs no check of its own.
static bool isHarmless(Operation *op) {
  StringRef dialect = op->getName().getDialectNamespace();
  // The lowering of `named` ops checks them, and that of TOSA marks its own.
  if (llvm::is_contained({"named", "tosa", "func", "scf", "cf"}, dialect) ||
      op->hasTrait<OpTrait::ReturnLike>() ||
      (isa<arith::SelectOp>(op) &&
       !isa<TensorType>(op->getOperandTypes()[0])) ||
      isa<ModuleOp, affine::AffineForOp, affine::AffineIfOp,
          affine::AffineParallelOp>(op))
    return true;
  // The conversion compares dynamic sizes with each other.
  if (dialect == "arith" || dialect == "math")
    return !hasType<BaseMemRefType>(op) && hasOneShape(op);
  if (auto apply = dyn_cast<affine::AffineApplyOp>(op))
    return apply.getAffineMap().getResult(0).isPureAffine();
  return isPure(op) && op->getNumRegions() == 0 &&
         !hasType<TensorType, BaseMemRefType, FunctionType>(op) &&
         !isa<ub::PoisonOp, affine::AffineDelinearizeIndexOp, vector::ExtractOp,
              vector::InsertOp>(op);
}

/// Replaces `ub.poison` by zero, since a check of poison may pass.
static bool definePoison(OpChecker &c) {
  if (!isa<ub::PoisonOp>(c.op))
    return false;
  TypedAttr zero = c.b.getZeroAttr(c.op->getResultTypes()[0]);
  if (!zero)
    return false;
  c.op->replaceAllUsesWith(arith::ConstantOp::create(c.b, zero));
  c.op->erase();
  return true;
}

static bool mayGivePoison(Operation *op) {
  if (!isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op))
    return isa<arith::FPToSIOp, arith::FPToUIOp, memref::LoadOp>(op);
  APInt amount;
  return !matchPattern(op->getOperand(1), m_ConstantInt(&amount)) ||
         amount.uge(amount.getBitWidth());
}

/// Freezes the values behind the indices of `op` that may be poison: results of
/// arithmetic, and loads of memory that was never written.
static void defineIndices(Operation *op, DenseSet<Operation *> &seen) {
  for (SmallVector<Operation *> pending = {op}; !pending.empty();) {
    Operation *user = pending.pop_back_val();
    for (Value value : llvm::to_vector(user->getOperands())) {
      Type type = value.getType();
      Operation *source = value.getDefiningOp();
      if (!source || !type.isIntOrIndex() || (user == op && !type.isIndex()) ||
          !seen.insert(source).second)
        continue;
      pending.push_back(source);
      if (auto wraps =
              dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(source))
        source->setAttr(
            wraps.getIntegerOverflowAttrName(),
            arith::IntegerOverflowFlagsAttr::get(
                op->getContext(), arith::IntegerOverflowFlags::none));
      if (!mayGivePoison(source))
        continue;
      CheckBuilder b(source->getLoc(), source->getNextNode());
      auto uses = llvm::to_vector(llvm::make_pointer_range(value.getUses()));
      if (type.isIndex())
        value = arith::IndexCastOp::create(b, b.getI64Type(), value);
      value = LLVM::FreezeOp::create(b, value);
      if (type.isIndex())
        value = arith::IndexCastOp::create(b, type, value);
      for (OpOperand *use : uses)
        use->set(value);
    }
  }
}

void named::markForBoundsChecks(Operation *op, StringAttr writtenName) {
  if (!isHarmless(op))
    op->setDiscardableAttr(kMark, writtenName);
}

namespace {

struct MarkBoundsPass : named::impl::MarkBoundsPassBase<MarkBoundsPass> {
  void runOnOperation() override {
    getOperation().walk([](Operation *op) {
      markForBoundsChecks(op, op->getName().getIdentifier());
    });
  }
};

struct CheckBoundsPass : named::impl::CheckBoundsPassBase<CheckBoundsPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<affine::AffineDialect, arith::ArithDialect,
                    cf::ControlFlowDialect, LLVM::LLVMDialect,
                    memref::MemRefDialect, scf::SCFDialect,
                    tensor::TensorDialect>();
    memref::registerRuntimeVerifiableOpInterfaceExternalModels(registry);
  }

  SmallVector<Operation *> findMarked() {
    SmallVector<Operation *> marked;
    getOperation().walk<WalkOrder::PreOrder>([&](Operation *op) {
      if (op != getOperation() && op->hasAttrOfType<StringAttr>(kMark))
        marked.push_back(op);
    });
    return marked;
  }

  void runOnOperation() override {
    if (findMarked().empty())
      return markAllAnalysesPreserved();
    // Dead functions are not judged, and checks rely on ranked types.
    OpPassManager pm(ModuleOp::getOperationName());
    pm.addPass(createSymbolDCEPass());
    pm.addPass(createCheckInputPass());
    if (failed(runPipeline(pm, getOperation())))
      return signalPassFailure();

    OpChecker::StackBytes stackBytes;
    DenseSet<Operation *> defined;
    bool hasMasks = false;
    for (Operation *op : findMarked()) {
      hasMasks |= isa<vector::MaskOp>(op);
      defineIndices(op, defined);
      OpChecker c(op, cast<StringAttr>(op->removeDiscardableAttr(kMark)),
                  stackBytes);
      checkBufferUses(c);
      if (!c.isRefused && !checkTensorOp(c) && !checkBufferOp(c) &&
          !checkVectorOp(c) && !definePoison(c))
        c.refuse(", whose use of memory cannot be checked");
      if (c.isRefused)
        return signalPassFailure();
    }
    // Upstream's deallocation cannot enter their regions.
    pm.clear();
    pm.nest("func.func").addPass(vector::createLowerVectorMaskPass());
    if (hasMasks && failed(runPipeline(pm, getOperation())))
      signalPassFailure();
  }
};

} // namespace
