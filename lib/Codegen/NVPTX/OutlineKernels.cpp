// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Turns each `gpu.launch` into a device function and a call of the runtime.

#include "named/Codegen/NVPTX/Target.h"
#include "named/Codegen/Passes.h"
#include "named/Codegen/ToLLVM/Outline.h"
#include "named/Codegen/ToLLVM/RuntimeCalls.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::named {
#define GEN_PASS_DEF_NVPTXOUTLINEKERNELSPASS
#include "named/Codegen/Passes.h.inc"
} // namespace mlir::named

using namespace mlir;
using namespace mlir::named;
using namespace mlir::named::nvptx;

constexpr StringLiteral kKernelModule = "named_rt_kernels";
constexpr StringLiteral kSharedMemory = "named_rt_shared";
/// The bytes of one parameter's slot, which holds any scalar or a short vector.
constexpr int64_t kSlotBytes = 16;

namespace {

/// Room on a function's stack for the parameters of any one of its launches,
/// and the addresses of its slots, which is what the driver takes.
struct ParameterArea {
  LLVM::AllocaOp slots, addresses;
  int32_t size = 0;
};

class Outliner {
public:
  explicit Outliner(ModuleOp module)
      : symbols(module), runtime(module), converter(module.getContext()),
        pointer(LLVM::LLVMPointerType::get(module.getContext())) {
    OpBuilder detached(module.getContext());
    kernels =
        gpu::GPUModuleOp::create(detached, module.getLoc(), kKernelModule);
    symbols.insert(kernels);
    kernelSymbols.emplace(kernels);
  }

  LogicalResult outline(gpu::LaunchOp launch);

private:
  gpu::GPUFuncOp moveIntoKernel(gpu::LaunchOp launch);
  void bindSharedMemory(gpu::DynamicSharedMemoryOp memory);
  void copyCallees(Operation *function);
  Value findSlot(ImplicitLocOpBuilder &b, ParameterArea &area, int32_t index);
  FailureOr<Value> storeParameters(ImplicitLocOpBuilder &b, Operation *function,
                                   ValueRange arguments);

  SymbolTable symbols;
  RuntimeCalls runtime;
  LLVMTypeConverter converter;
  Type pointer;
  gpu::GPUModuleOp kernels;
  std::optional<SymbolTable> kernelSymbols;
  codegen::FunctionSet functions;
  llvm::StringMap<unsigned> kindCounts;
  DenseMap<Operation *, StringAttr> copies;
  DenseMap<Operation *, ParameterArea> areas;
};

} // namespace

void Outliner::bindSharedMemory(gpu::DynamicSharedMemoryOp memory) {
  for (Operation *cast : llvm::make_early_inc_range(memory->getUsers())) {
    auto type = llvm::cast<LLVM::LLVMPointerType>(cast->getResult(0).getType());
    OpBuilder builder(cast->getContext());
    if (!kernelSymbols->lookup(kSharedMemory))
      kernelSymbols->insert(LLVM::GlobalOp::create(
          builder, kernels.getLoc(),
          LLVM::LLVMArrayType::get(builder.getI8Type(), 0),
          /*isConstant=*/false, LLVM::Linkage::External, kSharedMemory,
          Attribute(), kVectorBytes, type.getAddressSpace()));
    builder.setInsertionPoint(cast);
    cast->replaceAllUsesWith(LLVM::AddressOfOp::create(builder, cast->getLoc(),
                                                       type, kSharedMemory));
    cast->erase();
  }
  memory.erase();
}

/// The result is detached, and still uses the host's values.
gpu::GPUFuncOp Outliner::moveIntoKernel(gpu::LaunchOp launch) {
  ImplicitLocOpBuilder b(launch.getLoc(), launch.getContext());
  auto kernel = gpu::GPUFuncOp::create(b, launch.getFunctionAttr().getValue(),
                                       b.getFunctionType({}, {}));
  for (NamedAttribute attr : launch->getDiscardableAttrs())
    kernel->setAttr(attr.getName(), attr.getValue());
  kernel->setAttr(gpu::GPUDialect::getKernelFuncAttrName(), b.getUnitAttr());
  b.setInsertionPointToStart(&kernel.front());
  launch.getBlockIds().x.replaceAllUsesWith(
      gpu::BlockIdOp::create(b, gpu::Dimension::x));
  launch.getThreadIds().x.replaceAllUsesWith(
      gpu::ThreadIdOp::create(b, gpu::Dimension::x));
  Block &body = launch.getBody().front();
  kernel.front().getOperations().splice(kernel.front().end(),
                                        body.getOperations(), body.begin(),
                                        std::prev(body.end()));
  b.setInsertionPointToEnd(&kernel.front());
  gpu::ReturnOp::create(b);
  SmallVector<gpu::DynamicSharedMemoryOp> memories;
  kernel.walk([&](gpu::DynamicSharedMemoryOp op) { memories.push_back(op); });
  for (gpu::DynamicSharedMemoryOp memory : memories)
    bindSharedMemory(memory);
  return kernel;
}

/// Users' names need not be valid in PTX, so the copies are numbered.
void Outliner::copyCallees(Operation *function) {
  function->walk([&](func::CallOp call) {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    if (!copies.contains(callee)) {
      func::FuncOp copy = callee.clone();
      copy.setName("function" + std::to_string(copies.size()));
      copy->setAttr(
          "llvm.linkage",
          LLVM::LinkageAttr::get(copy.getContext(), LLVM::Linkage::Internal));
      copies[callee] = kernelSymbols->insert(copy);
      copyCallees(copy);
    }
    call.setCalleeAttr(FlatSymbolRefAttr::get(copies[callee]));
  });
}

Value Outliner::findSlot(ImplicitLocOpBuilder &b, ParameterArea &area,
                         int32_t index) {
  return LLVM::GEPOp::create(b, pointer, area.slots.getElemType(), area.slots,
                             ArrayRef<LLVM::GEPArg>{index});
}

FailureOr<Value> Outliner::storeParameters(ImplicitLocOpBuilder &b,
                                           Operation *function,
                                           ValueRange arguments) {
  SmallVector<Value> parameters;
  for (Value argument : arguments) {
    Type type = converter.convertType(argument.getType());
    auto buffer = dyn_cast<MemRefType>(argument.getType());
    if (!type || (!buffer && DataLayout().getTypeSize(type) > kSlotBytes))
      return b.emitError("cannot pass a value of type ")
             << argument.getType() << " to the GPU";
    if (type != argument.getType())
      argument =
          UnrealizedConversionCastOp::create(b, type, argument).getResult(0);
    if (buffer)
      MemRefDescriptor::unpack(b, b.getLoc(), argument, buffer, parameters);
    else
      parameters.push_back(argument);
  }

  ParameterArea &area = areas[function];
  if (auto size = static_cast<int32_t>(parameters.size());
      size > area.size || !area.slots) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToStart(&function->getRegion(0).front());
    Value count =
        LLVM::ConstantOp::create(b, b.getI64Type(), std::max(size, 1));
    if (!area.slots) {
      Type slot = LLVM::LLVMArrayType::get(b.getI8Type(), kSlotBytes);
      area.slots = LLVM::AllocaOp::create(b, pointer, slot, count, kSlotBytes);
      area.addresses = LLVM::AllocaOp::create(b, pointer, pointer, count);
    }
    area.slots.getArraySizeMutable().assign(count);
    area.addresses.getArraySizeMutable().assign(count);
    b.setInsertionPointAfter(area.addresses);
    for (; area.size < size; ++area.size) {
      Value slot = findSlot(b, area, area.size);
      LLVM::StoreOp::create(
          b, slot,
          LLVM::GEPOp::create(b, pointer, pointer, area.addresses,
                              ArrayRef<LLVM::GEPArg>{area.size}));
    }
  }
  for (auto [index, parameter] : llvm::enumerate(parameters))
    LLVM::StoreOp::create(b, parameter,
                          findSlot(b, area, static_cast<int32_t>(index)));
  return area.addresses.getResult();
}

/// Whether `launch` has the form that `named-nvptx-emit-kernels` gives.
static bool canOutline(gpu::LaunchOp launch, ModuleOp module) {
  auto function = launch->getParentOfType<func::FuncOp>();
  auto isBound = [&](Value id) {
    return id.use_empty() || id == launch.getBlockIds().x ||
           id == launch.getThreadIds().x;
  };
  auto castsToPointer = [](Operation *user) {
    return isa<UnrealizedConversionCastOp>(user) &&
           user->getNumResults() == 1 &&
           isa<LLVM::LLVMPointerType>(user->getResultTypes()[0]);
  };
  WalkResult shared = launch.walk([&](gpu::DynamicSharedMemoryOp memory) {
    return WalkResult(
        success(llvm::all_of(memory->getUsers(), castsToPointer)));
  });
  return launch.getFunctionAttr() && launch.getDynamicSharedMemorySize() &&
         function && function->getParentOp() == module && launch->use_empty() &&
         !launch->getParentOfType<gpu::LaunchOp>() &&
         launch.getBody().hasOneBlock() &&
         llvm::all_of(launch.getBody().getArguments(), isBound) &&
         !shared.wasInterrupted();
}

LogicalResult Outliner::outline(gpu::LaunchOp launch) {
  if (!canOutline(launch, cast<ModuleOp>(symbols.getOp())))
    return emitError(launch.getLoc(), "cannot compile 'gpu.launch'");
  OwningOpRef<gpu::GPUFuncOp> moved = moveIntoKernel(launch);
  SmallVector<Value> arguments = codegen::isolate(*moved);
  copyCallees(*moved);
  auto kernel = cast<gpu::GPUFuncOp>(functions.insert(*moved));
  if (kernel == *moved) {
    StringRef kind = kernel.getName();
    kernel.setName((kind + "_" + Twine(kindCounts[kind]++)).str());
    kernelSymbols->insert(moved.release());
  }

  ImplicitLocOpBuilder b(launch.getLoc(), launch);
  FailureOr<Value> parameters = storeParameters(
      b, launch->getParentOfType<FunctionOpInterface>(), arguments);
  if (failed(parameters))
    return failure();
  Type i64 = b.getI64Type();
  runtime.call(
      b, b.getLoc(), kLaunch,
      {runtime.message(b, b.getUnknownLoc(), kernel.getName()),
       arith::IndexCastOp::create(b, i64, launch.getGridSizeX()),
       arith::IndexCastOp::create(b, i64, launch.getBlockSizeX()),
       arith::ExtUIOp::create(b, i64, launch.getDynamicSharedMemorySize()),
       *parameters, runtime.message(b, b.getLoc())});
  launch.erase();
  return success();
}

namespace {

struct OutlineKernelsPass
    : named::impl::NVPTXOutlineKernelsPassBase<OutlineKernelsPass> {
  void runOnOperation() override {
    SmallVector<gpu::LaunchOp> launches;
    getOperation().walk([&](gpu::LaunchOp op) { launches.push_back(op); });
    if (launches.empty())
      return;
    Outliner outliner(getOperation());
    for (gpu::LaunchOp launch : launches)
      if (failed(outliner.outline(launch)))
        return signalPassFailure();
  }
};

} // namespace
