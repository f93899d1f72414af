// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers heap allocations to calls of the runtime.

#include "named/Codegen/Passes.h"
#include "named/Codegen/ToLLVM/RuntimeCalls.h"

#include "mlir/Conversion/LLVMCommon/Pattern.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

namespace mlir::named {
#define GEN_PASS_DEF_LOWERHEAPBUFFERSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;

/// The alignment of the runtime's buffers.
constexpr uint64_t kHeapAlignment = 64;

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

struct LowerHeapBuffersPass
    : named::impl::LowerHeapBuffersPassBase<LowerHeapBuffersPass> {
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
