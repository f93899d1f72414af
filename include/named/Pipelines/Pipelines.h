// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Whole pipelines, from the `named` dialect to a target.

#ifndef NAMED_PIPELINES_PIPELINES_H
#define NAMED_PIPELINES_PIPELINES_H

#include "named/Codegen/CPU/Target.h"
#include "named/Codegen/NVPTX/Target.h"

#include "llvm/Support/Error.h"

namespace mlir {
class ModuleOp;
class OpPassManager;
} // namespace mlir

namespace mlir::named {

struct CompileOptions {
  /// When false, the result is plain loops on one thread: the reference.
  bool optimize = true;
  /// Checks names as `--named-verify=strict` does.
  bool strict = false;
  CPUTarget target = {};
  /// Emits remarks on the ops left to plain loops, or on each GPU kernel.
  bool remarks = false;
  /// Its `optimize` and `remarks` give way to those above.
  NVPTXPipelineOptions gpu = {};
};

/// Adds the passes of `--named-to-cpu`. Those from kernel emission on go into
/// `back`, if given: their IR is ten times the size, and slow to verify.
void buildNamedToCPUPipeline(OpPassManager &pm, const CompileOptions &options,
                             OpPassManager *back = nullptr);

/// Adds the passes of `--named-to-nvptx`, which leave the host code in the LLVM
/// dialect and all kernels in one `gpu.binary`.
void buildNamedToNVPTXPipeline(OpPassManager &pm,
                               const CompileOptions &options);

/// Erases the `gpu.binary` that the pipeline left in `module`, and returns its
/// contents. They are empty if the program has no kernel.
std::string takeKernels(ModuleOp module);

/// Parses options of `--named-to-nvptx`, or else of `--named-to-cpu`. Of
/// `defaults`, it uses `optimize`, `strict` and the chip.
llvm::Expected<CompileOptions>
parseCompileOptions(llvm::StringRef text, bool forGPU,
                    const CompileOptions &defaults);

/// Registers `--named-to-cpu` and `--named-to-nvptx`.
void registerPipelines();

} // namespace mlir::named

#endif // NAMED_PIPELINES_PIPELINES_H
