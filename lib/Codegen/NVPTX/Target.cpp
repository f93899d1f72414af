// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The chips that code is generated for.

#include "named/Codegen/NVPTX/Target.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir::named;
using namespace mlir::named::nvptx;

constexpr int64_t kKiB = 1024;
constexpr int64_t kMaxMultiprocessors = 4096;

constexpr Chip kChips[] = {
    {"sm_80", 80, 108, 163 * kKiB}, {"sm_86", 80, 84, 99 * kKiB},
    {"sm_87", 80, 16, 163 * kKiB},  {"sm_89", 80, 128, 99 * kKiB},
    {"sm_90", 80, 132, 227 * kKiB}, {"sm_100", 86, 148, 227 * kKiB},
    {"sm_120", 87, 170, 99 * kKiB},
};

llvm::ArrayRef<Chip> nvptx::getChips() { return kChips; }

llvm::Expected<Target> nvptx::findTarget(const NVPTXPipelineOptions &options) {
  const Chip *chip = llvm::find_if(
      kChips, [&](const Chip &known) { return known.name == options.chip; });
  if (chip == std::end(kChips))
    return llvm::createStringError(llvm::formatv(
        "unknown chip '{0}'; choose the newest of {1} that is not newer than "
        "the GPU, whose number `nvidia-smi --query-gpu=compute_cap "
        "--format=csv` shows",
        options.chip,
        llvm::join(
            llvm::map_range(kChips,
                            [](const Chip &known) { return known.name.str(); }),
            ", ")));
  if (options.multiprocessors < 0 ||
      options.multiprocessors > kMaxMultiprocessors)
    return llvm::createStringError(
        llvm::formatv("multiprocessors must be from 1 to {0}, not {1}",
                      kMaxMultiprocessors, options.multiprocessors));
  Target target{*chip, chip->sharedBytes, options.tf32};
  for (const Chip &later : llvm::ArrayRef(chip, std::end(kChips)))
    target.portableSharedBytes =
        std::min(target.portableSharedBytes, later.sharedBytes);
  if (options.multiprocessors != 0)
    target.multiprocessors = options.multiprocessors;
  return target;
}
