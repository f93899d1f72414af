// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Where buffers live and how they are copied.

#include "named/Codegen/Passes.h"
#include "named/Codegen/ToLLVM/RuntimeCalls.h"

#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::named;

/// What the runtime guarantees.
constexpr uint64_t kHeapAlignment = 64;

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

/// `elementBytes` times all of `sizes`, or -1 if a size is negative or the
/// product overflows.
static Value multiplyChecked(OpBuilder &builder, Location loc,
                             Value elementBytes, ValueRange sizes) {
  Type i64 = builder.getI64Type();
  Type i1 = builder.getI1Type();
  Type pair = LLVM::LLVMStructType::getLiteral(builder.getContext(), {i64, i1});
  Value zero = LLVM::ConstantOp::create(builder, loc, i64, 0);
  Value invalid = LLVM::ConstantOp::create(builder, loc, i1, 0);
  Value bytes = elementBytes;
  for (Value size : sizes) {
    Value product =
        LLVM::SMulWithOverflowOp::create(builder, loc, pair, bytes, size);
    bytes = LLVM::ExtractValueOp::create(builder, loc, product, 0);
    Value overflow = LLVM::ExtractValueOp::create(builder, loc, product, 1);
    Value negative = LLVM::ICmpOp::create(builder, loc,
                                          LLVM::ICmpPredicate::slt, size, zero);
    invalid = LLVM::OrOp::create(
        builder, loc, invalid,
        LLVM::OrOp::create(builder, loc, overflow, negative));
  }
  return LLVM::SelectOp::create(builder, loc, invalid,
                                LLVM::ConstantOp::create(builder, loc, i64, -1),
                                bytes);
}

namespace {

struct AllocLowering : ConvertOpToLLVMPattern<memref::AllocOp> {
  AllocLowering(const LLVMTypeConverter &converter, RuntimeCalls &runtime)
      : ConvertOpToLLVMPattern(converter), runtime(runtime) {}

  LogicalResult
  matchAndRewrite(memref::AllocOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    MemRefType type = op.getType();
    if (!isConvertibleAndHasIdentityMaps(type) || type.getMemorySpace() ||
        op.getAlignment().value_or(0) > kHeapAlignment)
      return failure();
    Location loc = op.getLoc();
    SmallVector<Value> sizes, strides;
    Value uncheckedBytes;
    getMemRefDescriptorSizes(loc, type, adaptor.getDynamicSizes(), rewriter,
                             sizes, strides, uncheckedBytes);
    Value bytes = multiplyChecked(
        rewriter, loc, getSizeInBytes(loc, type.getElementType(), rewriter),
        sizes);
    Value data =
        runtime.call(rewriter, loc, kAllocate,
                     {bytes, runtime.message(rewriter, loc)}, getPtrType());
    rewriter.replaceOp(op, {createMemRefDescriptor(loc, type, data, data, sizes,
                                                   strides, rewriter)});
    return success();
  }

  RuntimeCalls &runtime;
};

struct DeallocLowering : ConvertOpToLLVMPattern<memref::DeallocOp> {
  DeallocLowering(const LLVMTypeConverter &converter, RuntimeCalls &runtime)
      : ConvertOpToLLVMPattern(converter), runtime(runtime) {}

  LogicalResult
  matchAndRewrite(memref::DeallocOp op, OpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override {
    MemRefDescriptor descriptor(adaptor.getMemref());
    runtime.call(rewriter, op.getLoc(), kRelease,
                 descriptor.allocatedPtr(rewriter, op.getLoc()));
    rewriter.eraseOp(op);
    return success();
  }

  RuntimeCalls &runtime;
};

struct LowerStridedCopiesPass : CodegenPass<LowerStridedCopiesPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerStridedCopiesPass)
  static constexpr StringLiteral kName = "named-lower-strided-copies";

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<arith::ArithDialect, scf::SCFDialect>();
  }

  void runOnOperation() override { getOperation().walk(lowerStridedCopy); }
};

struct PlaceStackBuffersPass : CodegenPass<PlaceStackBuffersPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(PlaceStackBuffersPass)
  static constexpr StringLiteral kName = "named-place-stack-buffers";

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<LLVM::LLVMDialect>();
  }

  void runOnOperation() override {
    getOperation().walk(hoistToFrame);
    getOperation().walk(removeScope);
  }
};

struct LowerHeapBuffersPass : CodegenPass<LowerHeapBuffersPass> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(LowerHeapBuffersPass)
  static constexpr StringLiteral kName = "named-lower-heap-buffers";

  void getDependentDialects(DialectRegistry &registry) const override {
    registry.insert<LLVM::LLVMDialect>();
  }

  void runOnOperation() override {
    RuntimeCalls runtime(getOperation());
    LLVMTypeConverter converter(&getContext());
    RewritePatternSet patterns(&getContext());
    patterns.add<AllocLowering, DeallocLowering>(converter, runtime);
    ConversionTarget target(getContext());
    target.addLegalDialect<LLVM::LLVMDialect>();
    target.addIllegalOp<memref::AllocOp, memref::DeallocOp>();
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(patterns))))
      signalPassFailure();
  }
};

} // namespace

std::unique_ptr<Pass> named::createLowerStridedCopiesPass() {
  return std::make_unique<LowerStridedCopiesPass>();
}

std::unique_ptr<Pass> named::createPlaceStackBuffersPass() {
  return std::make_unique<PlaceStackBuffersPass>();
}

std::unique_ptr<Pass> named::createLowerHeapBuffersPass() {
  return std::make_unique<LowerHeapBuffersPass>();
}
