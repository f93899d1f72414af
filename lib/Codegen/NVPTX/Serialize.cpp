// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lowers the kernels' module to NVVM, and compiles it to PTX or bitcode.

#include "named/Codegen/Loops/Loops.h"
#include "named/Codegen/NVPTX/Target.h"
#include "named/Codegen/NVPTX/Toolkit.h"
#include "named/Codegen/Passes.h"

#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/Linalg/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVM/NVVM/Target.h"
#include "mlir/Target/LLVMIR/Dialect/GPU/GPUToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/NVVM/NVVMToLLVMIRTranslation.h"
#include "mlir/Transforms/Passes.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"

namespace mlir::named {
#define GEN_PASS_DEF_NVPTXLOWERKERNELSPASS
#define GEN_PASS_DEF_NVPTXSERIALIZEPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;

/// The most parameters of one kernel, at 8 bytes each: in any PTX, and from 8.1
/// on.
constexpr unsigned kFewParameters = 512;
constexpr unsigned kMaxParameters = 4095;
constexpr int kManyParametersVersion = 81;

/// libdevice's square root is approximate, and a call of it for each FMA would
/// only have to be inlined again.
template <typename Op>
static LogicalResult useIntrinsic(Op op, PatternRewriter &rewriter) {
  if (!LLVM::isCompatibleFloatingPointType(op.getType()))
    return failure();
  // The conversion to NVVM forbids the op `llvm.intr.sqrt`.
  rewriter.replaceOpWithNewOp<LLVM::CallIntrinsicOp>(
      op, op.getType(),
      rewriter.getStringAttr("llvm." + op->getName().stripDialect()),
      op->getOperands());
  return success();
}

/// LLVM's back end aborts on other floats, and between floats and wide
/// integers.
static WalkResult checkTypes(Operation *op) {
  auto types = llvm::map_to_vector(
      llvm::concat<Type>(op->getOperandTypes(), op->getResultTypes()),
      [](Type type) { return getElementTypeOrSelf(type); });
  if (llvm::none_of(types, llvm::IsaPred<FloatType>) ||
      !isa_and_present<arith::ArithDialect, math::MathDialect>(
          op->getDialect()))
    return WalkResult::advance();
  for (Type type : types)
    if (!codegen::isLaneType(type) &&
        (!type.isInteger() || type.getIntOrFloatBitWidth() > 64))
      return emitError(op->getLoc()) << "cannot compile '" << op->getName()
                                     << "' on " << type << " for the GPU";
  return WalkResult::advance();
}

/// Only users write ops of the vector dialect, which take long to look for.
static OpPassManager buildKernelLowering(bool hasVectors) {
  OpPassManager pm(gpu::GPUModuleOp::getOperationName());
  pm.addPass(createConvertLinalgToLoopsPass());
  if (hasVectors) {
    pm.addPass(createConvertVectorToSCFPass(
        VectorTransferToSCFOptions().enableFullUnroll()));
    // A mask must tell an index past 2^31 from one within the buffer.
    ConvertVectorToLLVMPassOptions options;
    options.force32BitVectorIndices = false;
    pm.addPass(createConvertVectorToLLVMPass(options));
  }
  pm.addPass(memref::createExpandStridedMetadataPass());
  pm.addPass(createLowerAffinePass());
  pm.addPass(createSCFToControlFlowPass());
  pm.addPass(createConvertGpuOpsToNVVMOps());
  // What has not become a call of libdevice: `trunc`, and ops on integers.
  pm.addPass(createConvertMathToLLVMPass());
  pm.addPass(createReconcileUnrealizedCastsPass());
  pm.addPass(createWidenBooleansPass());
  pm.addPass(createCheckLoweredPass());
  return pm;
}

namespace {

struct LowerKernelsPass
    : named::impl::NVPTXLowerKernelsPassBase<LowerKernelsPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    buildKernelLowering(/*hasVectors=*/true).getDependentDialects(registry);
  }

  void runOnOperation() override {
    for (auto kernels : getOperation().getOps<gpu::GPUModuleOp>()) {
      RewritePatternSet patterns(&getContext());
      patterns.add(useIntrinsic<math::SqrtOp>);
      patterns.add(useIntrinsic<math::FmaOp>);
      math::populateExpansionPatterns(patterns, {"clampf"});
      walkAndApplyPatterns(kernels, std::move(patterns));
      bool hasVectors = false;
      kernels.walk([&](Operation *op) {
        hasVectors |= op->getName().getDialectNamespace() == "vector";
      });
      OpPassManager pm = buildKernelLowering(hasVectors);
      if (kernels.walk(checkTypes).wasInterrupted() ||
          failed(runPipeline(pm, kernels)))
        return signalPassFailure();
    }
  }
};

struct SerializePass : named::impl::NVPTXSerializePassBase<SerializePass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    NVVM::registerNVVMTargetInterfaceExternalModels(registry);
    registerGPUDialectTranslation(registry);
    registerLLVMDialectTranslation(registry);
    registerNVVMDialectTranslation(registry);
  }

  void runOnOperation() override {
    for (auto kernels :
         llvm::make_early_inc_range(getOperation().getOps<gpu::GPUModuleOp>()))
      if (failed(serialize(kernels)))
        return signalPassFailure();
  }

  LogicalResult serialize(gpu::GPUModuleOp kernels) const;
};

} // namespace

LogicalResult SerializePass::serialize(gpu::GPUModuleOp kernels) const {
  Location loc = kernels.getLoc();
  llvm::Expected<std::string> folder = findToolkit(toolkit.getValue());
  if (!folder)
    return emitError(loc) << llvm::toString(folder.takeError());
  NVPTXPipelineOptions options;
  options.chip = chip;
  llvm::Expected<Target> found = findTarget(options);
  if (!found)
    return emitError(loc) << llvm::toString(found.takeError());
  Target target = *found;
  for (auto kernel : kernels.getOps<LLVM::LLVMFuncOp>()) {
    if (kernel.getNumArguments() > kMaxParameters)
      return emitError(kernel.getLoc())
             << "this op needs " << kernel.getNumArguments()
             << " addresses, sizes and strides, but a GPU kernel takes at most "
             << kMaxParameters;
    if (kernel.getNumArguments() > kFewParameters)
      target.ptxVersion = std::max(target.ptxVersion, kManyParametersVersion);
  }

  OpBuilder builder(kernels);
  Attribute attr = builder.getAttr<NVVM::NVVMTargetAttr>(
      /*optLevel=*/3, "nvptx64-nvidia-cuda", target.name,
      "+ptx" + std::to_string(target.ptxVersion));
  gpu::CompilationTarget format = bitcode ? gpu::CompilationTarget::Offload
                                          : gpu::CompilationTarget::Assembly;
  std::optional<SmallVector<char, 0>> bytes =
      cast<gpu::TargetAttrInterface>(attr).serializeToObject(
          kernels, gpu::TargetOptions(*folder, {}, {}, {}, format));
  if (!bytes)
    return emitError(loc) << "cannot generate code for " << target.name;
  StringRef contents(bytes->data(), bytes->size());
  if (format == gpu::CompilationTarget::Assembly)
    contents = contents.rtrim('\0');
  // Upstream's own object records how long this took, so its text would vary.
  Attribute object =
      gpu::ObjectAttr::get(attr, format, builder.getStringAttr(contents));
  gpu::BinaryOp::create(builder, loc, kernels.getName(), Attribute(),
                        ArrayRef(object));
  kernels.erase();
  return success();
}
