// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Stands in for the NVPTX back end in a tree that does not have it.

#ifndef NAMED_LIB_COMPILER_PENDINGNVPTX_H
#define NAMED_LIB_COMPILER_PENDINGNVPTX_H

#include "Compiler/Pipelines.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace mlir::named::nvptx {
struct Chip {
  llvm::StringRef name;
};
inline llvm::ArrayRef<Chip> getChips() {
  static const Chip chips[] = {{"sm_80"}, {"sm_90"}};
  return chips;
}
inline llvm::Expected<Chip> findTarget(const NVPTXPipelineOptions &options) {
  return Chip{options.chip};
}
} // namespace mlir::named::nvptx

#define buildNamedToNVPTXPipeline(pm, options)                                 \
  return emitError(module.getLoc(), "this build has no NVPTX back end")
#define takeKernels(module) std::string()

#endif // NAMED_LIB_COMPILER_PENDINGNVPTX_H
