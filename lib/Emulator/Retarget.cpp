// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Arithmetic and control flow stay as they are. All else calls into `Grid`.

#include "Retarget.h"

#include "InlinePTX.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Scalar/ScalarizeMaskedMemIntrin.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace mlir::named;
using namespace mlir::named::emulator;

/// CUDA's limit on a thread's local memory.
constexpr uint64_t kMaxLocalBytes = uint64_t{512} << 10;

static Error refuse(const Twine &what) {
  return createStringError("the emulator does not know " + what);
}

namespace {

class Instrumenter {
public:
  Instrumenter(Function &kernel, KernelCode &code)
      : kernel(kernel), code(code), layout(kernel.getDataLayout()),
        builder(kernel.getContext()) {}

  Error instrument(Function &function) {
    for (Instruction &op : make_early_inc_range(instructions(function))) {
      auto *call = dyn_cast<CallInst>(&op);
      if (call && call->isInlineAsm() && !expandInlinePTX(*call))
        return refuse(
            "the inline PTX '" +
            cast<InlineAsm>(call->getCalledOperand())->getAsmString() + "'");
    }
    SmallVector<Instruction *, 0> original(
        make_pointer_range(instructions(function)));
    builder.SetInsertPoint(function.getEntryBlock().begin());
    slots =
        builder.CreateAlloca(builder.getInt64Ty(), builder.getInt32(kNumSlots));
    slots->setAlignment(Align(16));
    grid = callHost(Grid::getCurrent, builder.getPtrTy(), {});
    if (&function != &kernel || !kernel.use_empty())
      callHost(Grid::checkStack, builder.getVoidTy(), {});
    for (Instruction *op : original) {
      builder.SetInsertPoint(op);
      if (Error error = instrument(*op))
        return error;
    }
    // Without optimisation, each value may get a place of its own.
    for (Instruction &op : instructions(function))
      if (op.getType()->isSized())
        code.frameBytes += 16 + 2 * layout.getTypeAllocSize(op.getType());
    return Error::success();
  }

private:
  Constant *getAddress(const void *address) {
    return ConstantExpr::getIntToPtr(
        builder.getInt64(reinterpret_cast<uint64_t>(address)),
        builder.getPtrTy());
  }

  template <typename Callee>
  Value *callHost(Callee *callee, Type *result, ArrayRef<Value *> arguments) {
    SmallVector<Type *> types;
    for (Value *argument : arguments)
      types.push_back(argument->getType());
    return builder.CreateCall(FunctionType::get(result, types, false),
                              getAddress(reinterpret_cast<void *>(callee)),
                              arguments);
  }

  void failIf(Value *condition, const char *message) {
    if (condition->getType()->isVectorTy())
      condition = builder.CreateOrReduce(condition);
    if (condition != builder.getFalse())
      callHost(Grid::failIf, builder.getVoidTy(),
               {builder.CreateZExt(condition, builder.getInt32Ty()),
                getAddress(message)});
  }

  /// The size of a local variable or constant; nothing for any other value.
  std::optional<uint64_t> getObjectBytes(const Value *value) const {
    if (const auto *global = dyn_cast<GlobalVariable>(value))
      return layout.getTypeAllocSize(global->getValueType());
    const auto *local = dyn_cast<AllocaInst>(value);
    if (local && local->isStaticAlloca())
      return local->getAllocationSize(layout);
    return std::nullopt;
  }

  /// Replaces an address by that of the checked bytes on the host.
  void check(Use &address, Value *bytes, MaybeAlign alignment, Access access) {
    unsigned number = address->getType()->getPointerAddressSpace();
    Space space = number == NVPTXAS::ADDRESS_SPACE_SHARED   ? Space::Shared
                  : number == NVPTXAS::ADDRESS_SPACE_GLOBAL ? Space::Global
                                                            : Space::Generic;
    AccessKind kind = {access, space,
                       static_cast<uint16_t>(std::min<uint64_t>(
                           alignment.valueOrOne().value(), 256))};
    SmallVector<Value *, 5> arguments = {
        address, builder.CreateZExt(bytes, builder.getInt64Ty()),
        builder.getInt32(bit_cast<uint32_t>(kind))};
    SmallVector<const Value *> objects;
    getUnderlyingObjects(address, objects, nullptr, /*MaxLookup=*/0);
    if (objects.empty() || !all_of(objects, [&](const Value *object) {
          return getObjectBytes(object);
        })) {
      arguments.insert(arguments.begin(), grid);
      address = callHost(Grid::access, address->getType(), arguments);
      return;
    }
    if (objects.size() > 1)
      return;
    arguments.append({const_cast<Value *>(objects[0]),
                      builder.getInt64(*getObjectBytes(objects[0]))});
    address = callHost(Grid::accessObject, address->getType(), arguments);
  }

  void check(Use &address, Type *type, Align alignment, Access access) {
    check(address, builder.getInt64(layout.getTypeStoreSize(type)), alignment,
          access);
  }

  /// These are undefined in LLVM IR, and trap on the host.
  void checkDivision(Instruction &op) {
    Value *divisor = op.getOperand(1);
    Type *type = op.getType();
    failIf(builder.CreateIsNull(divisor), "integer division by zero");
    Value *negates =
        builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
    if (op.getOpcode() == Instruction::UDiv ||
        op.getOpcode() == Instruction::URem || negates == builder.getFalse())
      return;
    Value *least = ConstantInt::get(
        type, APInt::getSignedMinValue(type->getScalarSizeInBits()));
    failIf(builder.CreateAnd(negates,
                             builder.CreateICmpEQ(op.getOperand(0), least)),
           "integer division overflows");
  }

  Error instrument(Instruction &op) {
    if (auto *load = dyn_cast<LoadInst>(&op)) {
      check(op.getOperandUse(0), op.getType(), load->getAlign(), Access::Read);
    } else if (auto *store = dyn_cast<StoreInst>(&op)) {
      check(op.getOperandUse(1), op.getOperand(0)->getType(), store->getAlign(),
            Access::Write);
    } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(op)) {
      Type *type = op.getOperand(1)->getType();
      check(op.getOperandUse(0), type, Align(layout.getTypeStoreSize(type)),
            Access::Atomic);
    } else if (auto *local = dyn_cast<AllocaInst>(&op)) {
      std::optional<uint64_t> bytes = getObjectBytes(local);
      if (!bytes)
        return refuse(
            "local variables outside the entry block, or of a dynamic size");
      if (*bytes > kMaxLocalBytes - localBytes)
        return createStringError("local variables take more than 512 KiB");
      localBytes += *bytes;
      code.frameBytes += *bytes + local->getAlign().value();
    } else if (op.isIntDivRem()) {
      checkDivision(op);
    } else if (isa<UnreachableInst>(op)) {
      failIf(builder.getTrue(), "reached code that is marked unreachable");
    } else if (auto *call = dyn_cast<CallInst>(&op)) {
      return instrumentCall(*call);
    }
    return Error::success();
  }

  Error instrumentCall(CallInst &call) {
    Function *callee = call.getCalledFunction();
    if (!callee)
      return refuse("indirect calls");
    StringRef name = callee->getName();
    if (name.consume_front("llvm.nvvm.read.ptx.sreg.")) {
      std::optional<size_t> offset = Grid::findRegister(name);
      if (!offset)
        return refuse("the intrinsic '" + callee->getName() + "'");
      call.replaceAllUsesWith(builder.CreateLoad(
          call.getType(),
          builder.CreatePtrAdd(grid, builder.getInt64(*offset))));
      call.eraseFromParent();
    } else if (name.consume_front("llvm.nvvm.")) {
      auto found = getOperations().find(name);
      if (found == getOperations().end())
        return refuse("the intrinsic '" + callee->getName() + "'");
      perform(call, found->second);
    } else if (auto *fill = dyn_cast<MemIntrinsic>(&call)) {
      if (auto *copy = dyn_cast<MemTransferInst>(fill))
        check(copy->getRawSourceUse(), copy->getLength(),
              copy->getSourceAlign(), Access::Read);
      check(fill->getRawDestUse(), fill->getLength(), fill->getDestAlign(),
            Access::Write);
    } else if (callee->getIntrinsicID() == Intrinsic::trap) {
      failIf(builder.getTrue(), "trapped");
    } else if (!callee->isDeclaration()) {
      call.setCallingConv(CallingConv::C);
    } else if (!callee->isIntrinsic() || callee->isTargetIntrinsic() ||
               !(call.doesNotAccessMemory() ||
                 cast<IntrinsicInst>(call).isAssumeLikeIntrinsic())) {
      return refuse("the function '" + name + "'");
    }
    return Error::success();
  }

  void perform(CallInst &call, const Operation &operation) {
    for (Use &argument : call.args())
      builder.CreateStore(
          argument, builder.CreateConstGEP1_32(builder.getInt64Ty(), slots,
                                               argument.getOperandNo()));
    callHost(Grid::perform, builder.getVoidTy(),
             {grid, getAddress(&operation), slots, builder.getInt32(++sites)});
    if (!call.getType()->isVoidTy())
      call.replaceAllUsesWith(builder.CreateLoad(call.getType(), slots));
    call.eraseFromParent();
    code.waits |= operation.wait != Operation::Wait::None;
  }

  Function &kernel;
  KernelCode &code;
  const DataLayout &layout;
  IRBuilder<> builder;
  /// Of the current function.
  AllocaInst *slots = nullptr;
  Value *grid = nullptr;
  unsigned sites = 0;
  uint64_t localBytes = 0;
};

} // namespace

/// A module with the definitions of `kernel`, its callees and all variables.
static std::unique_ptr<Module> extract(const Function &kernel) {
  SetVector<const Function *> reached;
  reached.insert(&kernel);
  for (size_t i = 0; i < reached.size(); ++i)
    for (const Instruction &op : instructions(*reached[i]))
      if (const auto *call = dyn_cast<CallInst>(&op))
        if (const Function *callee = call->getCalledFunction())
          reached.insert(callee);
  ValueToValueMapTy map;
  return CloneModule(*kernel.getParent(), map, [&](const GlobalValue *value) {
    return isa<GlobalVariable>(value) ||
           reached.contains(dyn_cast<Function>(value));
  });
}

static Error placeVariables(Module &module) {
  for (GlobalVariable &variable : make_early_inc_range(module.globals())) {
    variable.removeDeadConstantUsers();
    bool isShared = variable.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
    if (isShared && variable.isDeclaration() &&
        isAligned(variable.getAlign().valueOrOne(), kSharedStart))
      variable.replaceAllUsesWith(ConstantExpr::getIntToPtr(
          ConstantInt::get(Type::getInt64Ty(module.getContext()), kSharedStart),
          variable.getType()));
    if (variable.use_empty())
      variable.eraseFromParent();
    else if (isShared || variable.isDeclaration() || !variable.isConstant())
      return refuse("the variable '" + variable.getName() +
                    "': it is neither a constant nor dynamic shared memory "
                    "with an alignment of up to 16");
    else
      variable.setLinkage(GlobalValue::InternalLinkage);
  }
  return Error::success();
}

/// Turns the kernel's own `exit` into a return, so that it needs no fibers.
static void returnAtExits(Function &kernel) {
  if (!kernel.use_empty())
    return;
  for (BasicBlock &block : kernel) {
    Instruction *end = block.getTerminator();
    auto *exit = dyn_cast_or_null<IntrinsicInst>(end->getPrevNode());
    if (!exit || exit->getIntrinsicID() != Intrinsic::nvvm_exit ||
        end->getNumSuccessors() > 0)
      continue;
    exit->eraseFromParent();
    end->eraseFromParent();
    ReturnInst::Create(kernel.getContext(), &block);
  }
}

/// Makes an access of each lane, as the NVPTX back end does.
static void scalarizeMaskedAccesses(Function &function) {
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return TargetIRAnalysis(); });
  ScalarizeMaskedMemIntrinPass().run(function, analyses);
}

/// Adds a function that takes the arguments as `cuLaunchKernel` does.
static void addEntry(Function &kernel, StringRef name) {
  IRBuilder<> builder(kernel.getContext());
  Type *pointer = builder.getPtrTy();
  Function *entry =
      Function::Create(FunctionType::get(builder.getVoidTy(), pointer, false),
                       GlobalValue::ExternalLinkage, name, kernel.getParent());
  builder.SetInsertPoint(BasicBlock::Create(kernel.getContext(), "", entry));
  SmallVector<Value *> arguments;
  for (Argument &parameter : kernel.args()) {
    Value *address = builder.CreateLoad(
        pointer, builder.CreateConstGEP1_32(pointer, entry->getArg(0),
                                            parameter.getArgNo()));
    arguments.push_back(
        builder.CreateAlignedLoad(parameter.getType(), address, Align(1)));
  }
  builder.CreateCall(&kernel, arguments)->setAttributes(kernel.getAttributes());
  builder.CreateRetVoid();
}

Expected<std::unique_ptr<Module>> emulator::retarget(const Function &kernel,
                                                     const DataLayout &layout,
                                                     StringRef entryName,
                                                     KernelCode &code) {
  std::unique_ptr<Module> module = extract(kernel);
  module->setDataLayout(layout);
  module->setTargetTriple(Triple(sys::getProcessTriple()));
  if (Error error = placeVariables(*module))
    return error;
  Function &copy = *module->getFunction(kernel.getName());
  returnAtExits(copy);
  Instrumenter instrumenter(copy, code);
  for (Function &function : *module) {
    if (function.isDeclaration())
      continue;
    function.setCallingConv(CallingConv::C);
    function.setLinkage(GlobalValue::InternalLinkage);
    function.setAttributes(
        function.getAttributes().removeFnAttributes(module->getContext()));
    function.setDoesNotThrow();
    scalarizeMaskedAccesses(function);
    if (Error error = instrumenter.instrument(function))
      return error;
  }
  addEntry(copy, entryName);
  return module;
}
