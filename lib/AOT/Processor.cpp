// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Code is tuned for the named processor, but takes only those of its extensions
// that the runtime can test for.

#include "named/AOT/Processor.h"

#include "named/Codegen/CPU/Host.h"
#include "named/Execution/Translation.h"
#include "named/Runtime/Instructions.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace mlir;
using namespace mlir::named;

static llvm::Triple getTriple() {
  return llvm::Triple(llvm::sys::getProcessTriple());
}

static llvm::Expected<llvm::StringMap<bool>> getFeatures(StringRef name) {
  if (name == "native")
    return llvm::sys::getHostCPUFeatures();
  llvm::StringMap<bool> features;
  if (name == "generic")
    return features;
  SmallVector<StringRef> known = {"native", "generic"};
  if (getTriple().isX86())
    llvm::X86::fillValidCPUArchList(known, /*Only64Bit=*/true);
  if (!llvm::is_contained(known, name))
    return llvm::createStringError("unknown processor '" + name +
                                   "'; choose from " + llvm::join(known, ", "));
  SmallVector<StringRef> listed;
  llvm::X86::getFeaturesForCPU(name, listed);
  for (StringRef feature : listed) {
    features[feature] = true;
    llvm::X86::updateImpliedFeatures(feature, true, features);
  }
  return features;
}

llvm::Expected<Processor> Processor::find(StringRef name) {
  llvm::Expected<llvm::StringMap<bool>> features = getFeatures(name);
  if (!features)
    return features.takeError();
  SmallVector<StringRef> used;
#define NAMED_USE(feature, id)                                                 \
  if (features->lookup(feature))                                               \
    used.push_back("+" feature);
  NAMED_X86_FEATURES(NAMED_USE)
#undef NAMED_USE
  if (name == "native")
    return Processor{llvm::sys::getHostCPUName().str(), llvm::join(used, ","),
                     cpu::getHostTarget()};
  return Processor{name.str(), llvm::join(used, ","),
                   cpu::getTargetWith(*features)};
}

llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
Processor::createMachine() const {
  if (llvm::Error error = initializeNativeTarget())
    return error;
  llvm::Triple triple = getTriple();
  std::string message;
  const llvm::Target *backEnd =
      llvm::TargetRegistry::lookupTarget(triple, message);
  if (!backEnd)
    return llvm::createStringError(Twine(message));
  return std::unique_ptr<llvm::TargetMachine>(backEnd->createTargetMachine(
      triple, triple.isX86() ? "x86-64" : "generic", features, {},
      llvm::Reloc::PIC_, std::nullopt, llvm::CodeGenOptLevel::Aggressive));
}
