// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Chooses the device and the chip.

#include "named/Execution/Target.h"

#include "HostJIT.h"
#include "named/Codegen/NVPTX/Target.h"
#include "named/Emulator/Emulator.h"
#include "named/Execution/Translation.h"

#include "llvm/ADT/STLExtras.h"

using namespace mlir::named;

llvm::Expected<Target::Kind> Target::parseKind(llvm::StringRef name) {
  const char *source = name.empty() ? " in NAMED_TARGET" : "";
  if (name.empty())
    name = std::getenv("NAMED_TARGET");
  if (name.empty() || name == "cpu")
    return Kind::CPU;
  if (name == "cuda")
    return Kind::CUDA;
  if (name == "cuda-emulated")
    return Kind::CUDAEmulated;
  return llvm::createStringError("unknown target '" + name + "'" + source +
                                 "; choose cpu, cuda or cuda-emulated");
}

/// `chip` is one that code can be generated for.
static int getCapability(llvm::StringRef chip) {
  int capability = 0;
  chip.split('_').second.getAsInteger(10, capability);
  return capability;
}

llvm::Expected<Target> Target::open(Kind kind, llvm::StringRef chip,
                                    int ordinal) {
  Target target{kind};
  if (kind == Kind::CPU)
    return target;
  NVPTXPipelineOptions options;
  options.chip = chip.empty() ? "sm_90" : chip;
  if (llvm::Error error = nvptx::findTarget(options).takeError())
    return error;
  if (llvm::Error error = initializeNativeTarget())
    return error;
  target.capability = getCapability(options.chip);
  runtime::Failure failure =
      kind == Kind::CUDA
          ? runtime::Device::open(ordinal, target.device)
          : emulator::openDevice(target.capability, linkObject, target.device);
  if (failure)
    return llvm::createStringError(llvm::Twine(*failure));
  if (!chip.empty())
    return target;

  for (const nvptx::Chip &known : llvm::reverse(nvptx::getChips())) {
    target.capability = getCapability(known.name);
    if (target.capability <= target.device->getCapability())
      return target;
  }
  return llvm::createStringError(
      "CUDA device " + llvm::Twine(ordinal) + " (" + target.device->getName() +
      ") is sm_" + llvm::Twine(target.device->getCapability()) +
      ", but kernels need sm_" + llvm::Twine(target.capability) +
      " or later; choose another with CUDA_VISIBLE_DEVICES, or use the target "
      "'cpu'");
}
