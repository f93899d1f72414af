// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Parses and opens devices, and chooses the chip.

#include "named/Execution/Target.h"

#include "HostJIT.h"
#include "named/Codegen/NVPTX/Target.h"
#include "named/Emulator/Emulator.h"
#include "named/Execution/Translation.h"

#include "llvm/ADT/StringExtras.h"

using namespace mlir::named;

constexpr int32_t kEmulated = emulator::kDefaultDevice.device_type;

NamedDevice mlir::named::normalize(NamedDevice device) {
  switch (device.device_type) {
  case NAMED_DEVICE_CPU:
  case NAMED_DEVICE_CUDA_HOST:
    return kHost;
  case NAMED_DEVICE_CUDA_MANAGED:
    return {NAMED_DEVICE_CUDA, device.device_id};
  case kEmulated:
    return device.device_id == emulator::kDefaultCapability
               ? emulator::kDefaultDevice
               : device;
  default:
    return device;
  }
}

llvm::Error mlir::named::checkDevice(NamedDevice device) {
  int32_t type = normalize(device).device_type;
  if (type == NAMED_DEVICE_CPU || type == NAMED_DEVICE_CUDA ||
      type == kEmulated)
    return llvm::Error::success();
  return llvm::createStringError("the DLPack device type " + llvm::Twine(type) +
                                 " is neither the CPU (1) nor CUDA (2)");
}

llvm::Expected<NamedDevice> mlir::named::parseDevice(llvm::StringRef name) {
  uint16_t ordinal = 0;
  if (name.starts_with("cuda:") &&
      llvm::to_integer(name.substr(5), ordinal, 10))
    name = "cuda";
  const char *source = name.empty() ? " in NAMED_TARGET" : "";
  if (name.empty())
    name = std::getenv("NAMED_TARGET");
  if (name.empty() || name == "cpu")
    return kHost;
  if (name == "cuda")
    return NamedDevice{NAMED_DEVICE_CUDA, ordinal};
  if (name == "cuda-emulated")
    return emulator::kDefaultDevice;
  return llvm::createStringError("unknown target '" + name + "'" + source +
                                 "; choose cpu, cuda or cuda-emulated");
}

/// `chip` is one that code can be generated for.
static int getCapability(llvm::StringRef chip) {
  int capability = 0;
  chip.split('_').second.getAsInteger(10, capability);
  return capability;
}

llvm::Expected<Target> Target::open(NamedDevice location,
                                    llvm::StringRef chip) {
  if (llvm::Error error = checkDevice(location))
    return error;
  Target target;
  if (isHost(location))
    return target;
  auto [type, id] = location;
  target.isEmulated = type == kEmulated;
  NVPTXPipelineOptions options;
  options.chip = chip;
  if (chip.empty())
    options.chip = "sm_" + std::to_string(target.isEmulated && id
                                              ? id
                                              : emulator::kDefaultCapability);
  if (llvm::Error error = nvptx::findTarget(options).takeError())
    return error;
  if (llvm::Error error = initializeNativeTarget())
    return error;
  target.capability = getCapability(options.chip);
  if (llvm::Error error = toError(
          target.isEmulated ? emulator::openDevice(target.capability,
                                                   linkObject, target.device)
                            : runtime::Device::open(id, target.device)))
    return error;
  if (!chip.empty())
    return target;

  for (const nvptx::Chip &known : llvm::reverse(nvptx::getChips())) {
    target.capability = getCapability(known.name);
    if (target.capability <= target.device->getCapability())
      return target;
  }
  return llvm::createStringError(
      "CUDA device " + llvm::Twine(id) + " (" + target.device->getName() +
      ") is sm_" + llvm::Twine(target.device->getCapability()) +
      ", but kernels need sm_" + llvm::Twine(target.capability) +
      " or later; choose another with CUDA_VISIBLE_DEVICES, or use the target "
      "'cpu'");
}
