// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiles a kernel for each size of element and number of loops.

#include "CopyKernel.h"

#include "ContextPool.h"
#include "named/Execution/ForkGuard.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <mutex>

using namespace mlir;
using namespace mlir::named;
using runtime::CopyPlan;

constexpr StringLiteral kName = "copy";
constexpr NamedDataType kIndex = {NAMED_INT, 64, 1};
/// A call copies any buffer that is less aligned.
constexpr uintptr_t kBufferAlignment = 16;

/// Its arguments are the target's and the source's buffers, their offsets, and
/// for each loop the size and the two strides.
static OwningOpRef<ModuleOp> buildCopy(MLIRContext &context, unsigned bytes,
                                       size_t numLoops) {
  context.loadDialect<arith::ArithDialect, func::FuncDialect,
                      memref::MemRefDialect, scf::SCFDialect>();
  ImplicitLocOpBuilder b(UnknownLoc::get(&context), &context);
  OwningOpRef<ModuleOp> module = ModuleOp::create(b.getLoc());
  b.setInsertionPointToStart(module->getBody());
  SmallVector<Type> types(
      2, MemRefType::get(ShapedType::kDynamic, b.getIntegerType(8 * bytes)));
  types.append(2 + 3 * numLoops, b.getIndexType());
  auto function = func::FuncOp::create(b, kName, b.getFunctionType(types, {}));
  b.setInsertionPointToStart(function.addEntryBlock());
  ValueRange arguments = function.getArguments();
  SmallVector<Value> sizes;
  for (size_t loop = 0; loop < numLoops; ++loop)
    sizes.push_back(arguments[4 + 3 * loop]);
  SmallVector<Value> zeros(numLoops, arith::ConstantIndexOp::create(b, 0));
  SmallVector<Value> ones(numLoops, arith::ConstantIndexOp::create(b, 1));
  auto loops = scf::ParallelOp::create(b, zeros, sizes, ones);
  func::ReturnOp::create(b);

  b.setInsertionPointToStart(loops.getBody());
  auto locate = [&](unsigned side) {
    Value position = arguments[2 + side];
    for (auto [loop, index] : llvm::enumerate(loops.getInductionVars()))
      position = arith::AddIOp::create(
          b, position,
          arith::MulIOp::create(b, index, arguments[5 + 3 * loop + side]));
    return position;
  };
  Value element = memref::LoadOp::create(b, arguments[1], locate(1));
  memref::StoreOp::create(b, element, arguments[0], locate(0));
  return module;
}

static llvm::Expected<std::unique_ptr<Executable>>
compileCopy(const Target &target, unsigned bytes, size_t numLoops) {
  // A buffer is passed as a tensor is, and may be written.
  FunctionInfo info;
  info.name = kName;
  info.arguments.append(2, {{NAMED_INT, static_cast<uint8_t>(8 * bytes), 1},
                            {-1},
                            {""},
                            "i" + std::to_string(8 * bytes)});
  info.arguments.append(2 + 3 * numLoops,
                        {kIndex, {}, {}, "index", /*isScalar=*/true});

  auto compile = [&](ContextPool &pooled) -> llvm::Expected<CompiledCode> {
    std::string message = "cannot copy strided memory on the device";
    ScopedDiagnosticHandler record(&pooled.getContext(), [&](Diagnostic &diag) {
      message += ": " + diag.str();
    });
    FailureOr<CompiledCode> code = pooled.getCompiler({target}).run(
        *buildCopy(pooled.getContext(), bytes, numLoops), info);
    if (failed(code))
      return llvm::createStringError(Twine(message));
    return std::move(*code);
  };
  llvm::Expected<CompiledCode> code = ContextPool::borrow(compile);
  if (!code)
    return code.takeError();
  return Executable::link(std::move(*code), target);
}

static llvm::Expected<const Executable *>
getCopy(const Target &target, unsigned bytes, size_t numLoops) {
  static std::mutex mutex;
  // Never destroyed: the driver may be gone by the time that would happen.
  static auto &kernels = *new std::map<std::tuple<void *, unsigned, size_t>,
                                       std::unique_ptr<Executable>>;
  std::scoped_lock<std::mutex> lock(mutex);
  std::unique_ptr<Executable> &kernel =
      kernels[{target.device, bytes, numLoops}];
  if (!kernel)
    if (llvm::Error error =
            compileCopy(target, bytes, numLoops).moveInto(kernel))
      return error;
  return kernel.get();
}

llvm::Error named::copyOnDevice(NamedDevice device, CopyPlan plan) {
  ForkGuard guard;
  llvm::Expected<Target> target = Target::open(device);
  if (!target)
    return target.takeError();
  auto to = reinterpret_cast<uintptr_t>(plan.to);
  auto from = reinterpret_cast<uintptr_t>(plan.from);
  int64_t bytes = plan.elementBytes;
  if ((to | from) % bytes != 0) {
    plan.loops.push_back({bytes, 1, 1});
    bytes = 1;
  }
  llvm::Expected<const Executable *> kernel =
      getCopy(*target, bytes, plan.loops.size());
  if (!kernel)
    return kernel.takeError();

  // Each buffer starts at or below the lowest address, and ends at the highest.
  uintptr_t lowest[] = {to, from};
  uintptr_t highest[] = {to, from};
  SmallVector<int64_t> numbers(2);
  for (auto [size, toStep, fromStep] : plan.loops) {
    highest[0] += (size - 1) * toStep;
    (fromStep < 0 ? lowest : highest)[1] += (size - 1) * fromStep;
    numbers.append({size, toStep / bytes, fromStep / bytes});
  }
  SmallVector<NamedTensor> arguments;
  int64_t lengths[2];
  for (unsigned side : {0, 1}) {
    uintptr_t start = llvm::alignDown(lowest[side], kBufferAlignment);
    lengths[side] = (highest[side] - start) / bytes + 1;
    numbers[side] = ((side == 0 ? to : from) - start) / bytes;
    arguments.push_back({llvm::bit_cast<void *>(start), device, 1,
                         (*kernel)->getInfo().arguments[side].dtype,
                         &lengths[side], nullptr, 0});
  }
  for (int64_t &number : numbers)
    arguments.push_back({&number, kHost, 0, kIndex, nullptr, nullptr, 0});
  // Not through `call`, which might wait for a new thread inside the guard.
  runtime::LibraryCall call((*kernel)->getDescription(), arguments.data(),
                            arguments.size(), nullptr, 0);
  return (*kernel)->invoke(call, {});
}
