// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Whole pipelines, from the `named` dialect to a target.

#ifndef NAMED_PIPELINES_PIPELINES_H
#define NAMED_PIPELINES_PIPELINES_H

#include "named/Codegen/CPU/Target.h"
#include "named/Codegen/NVPTX/Pipeline.h"

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace mlir::named {

struct CompileOptions {
  /// When false, the result is plain loops on one thread: the reference.
  bool optimize = true;
  /// Checks names as `--named-verify=strict` does.
  bool strict = false;
  /// As in `CPUPipelineOptions`.
  CPUTarget target = {};
  bool remarks = false;
  /// Its `optimize` and `remarks` give way to those above.
  NVPTXPipelineOptions gpu = {};
};

/// What `--named-to-cpu` runs. Its passes on kernels go into `back`, if given.
void buildNamedToCPUPipeline(OpPassManager &pm, const CompileOptions &options,
                             OpPassManager *back = nullptr);

/// What `--named-to-nvptx` runs.
void buildNamedToNVPTXPipeline(OpPassManager &pm,
                               const CompileOptions &options);

void registerPipelines();

} // namespace mlir::named

#endif // NAMED_PIPELINES_PIPELINES_H
