// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiles retargeted kernels quickly: their IR has been optimised already.

#include "KernelModule.h"

#include "Retarget.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/ExecutionEngine/Orc/CompileUtils.h"
#include "llvm/ExecutionEngine/Orc/JITTargetMachineBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace mlir::named::emulator;

KernelModule::KernelModule() : context(std::make_unique<LLVMContext>()) {}
KernelModule::~KernelModule() = default;

Expected<std::unique_ptr<KernelModule>> KernelModule::load(StringRef bitcode) {
  std::unique_ptr<KernelModule> self(new KernelModule);
  if (Error error = parseBitcodeFile({bitcode, "kernels"}, *self->context)
                        .moveInto(self->module))
    return error;
  return self;
}

static Expected<std::unique_ptr<TargetMachine>> createMachine() {
  auto host = orc::JITTargetMachineBuilder::detectHost();
  if (!host)
    return host.takeError();
  host->setRelocationModel(Reloc::PIC_)
      .setCodeModel(CodeModel::Small)
      .setCodeGenOptLevel(CodeGenOptLevel::None);
  // Their conversions to bf16 flush subnormal numbers, which a GPU's keep.
  if (host->getTargetTriple().isX86())
    host->addFeatures({"-avx512bf16", "-avxneconvert"});
  return host->createTargetMachine();
}

static Expected<std::unique_ptr<MemoryBuffer>>
compileForHost(const Function &kernel, StringRef entry, KernelCode &code) {
  // A target machine is larger than a module, so all modules share one.
  static std::mutex mutex;
  static auto &machine = *new std::unique_ptr<TargetMachine>;
  std::scoped_lock<std::mutex> lock(mutex);
  if (!machine)
    if (Error error = createMachine().moveInto(machine))
      return error;
  auto hostCode = retarget(kernel, machine->createDataLayout(), entry, code);
  if (!hostCode)
    return hostCode.takeError();
  return orc::SimpleCompiler(*machine)(**hostCode);
}

static uint64_t getMaxThreads(const Function &kernel, uint64_t limit) {
  Attribute attribute = kernel.getFnAttribute("nvvm.maxntid");
  if (!attribute.isValid())
    return limit;
  uint64_t product = 1;
  for (StringRef text : split(attribute.getValueAsString(), ',')) {
    uint64_t size = 0;
    product *= to_integer(text.trim(), size) ? size : 0;
  }
  return std::min(product, limit);
}

Expected<Kernel *> KernelModule::getKernel(StringRef name, LinkFunction link) {
  std::scoped_lock<std::mutex> lock(mutex);
  if (auto found = kernels.find(name); found != kernels.end())
    return &found->second;
  const Function *function = module->getFunction(name);
  if (!function || function->isDeclaration() ||
      function->getCallingConv() != CallingConv::PTX_Kernel)
    return createStringError("the module has no such kernel");

  KernelCode code;
  std::string entry = ("entry." + name).str();
  Expected<std::unique_ptr<MemoryBuffer>> object =
      compileForHost(*function, entry, code);
  if (!object)
    return object.takeError();
  Expected<std::shared_ptr<void>> linked = link((*object)->getBuffer(), entry);
  if (!linked)
    return linked.takeError();
  code.entry = reinterpret_cast<decltype(code.entry)>(linked->get());

  Kernel &kernel = kernels[name];
  kernel.owner = std::move(*linked);
  kernel.code = code;
  kernel.maxThreads = getMaxThreads(*function, kernel.maxThreads);
  return &kernel;
}
