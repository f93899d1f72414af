// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// From linalg on tensors to PTX kernels, and host code that launches them.

#ifndef NAMED_CODEGEN_NVPTX_PIPELINE_H
#define NAMED_CODEGEN_NVPTX_PIPELINE_H

#include <cstdint>
#include <string>

namespace mlir {
class ModuleOp;
class OpPassManager;
} // namespace mlir

namespace mlir::named {

struct NVPTXPipelineOptions {
  enum class Format : uint8_t {
    PTX,
    /// What LLVM's NVPTX back end would be given, with libdevice linked in.
    Bitcode,
  };

  /// The PTX also runs on every later chip.
  std::string chip = "sm_80";
  /// Lets f32 products round their factors to TF32, for the tensor cores.
  bool tf32 = false;
  /// Schedules for this many multiprocessors; 0 for the chip's usual number.
  /// The code runs correctly on any number.
  int64_t multiprocessors = 0;
  /// The CUDA toolkit that libdevice is taken from; searched for if empty.
  std::string toolkit;
  /// Emits a remark for each kernel, with its kind and tiles.
  bool remarks = false;
  /// When false, each op is a kernel of one thread for each result: the
  /// reference that the optimised kernels are tested against.
  bool optimize = true;
  Format format = Format::PTX;
};

/// Expects a module of upstream dialects with no names left in it. Leaves the
/// host code in the LLVM dialect, and all kernels in one `gpu.binary`.
void buildNVPTXPipeline(OpPassManager &pm, const NVPTXPipelineOptions &options);

/// Erases the `gpu.binary` that the pipeline left in `module`, and returns its
/// contents. They are empty if the program has no kernel.
std::string takeKernels(ModuleOp module);

} // namespace mlir::named

#endif // NAMED_CODEGEN_NVPTX_PIPELINE_H
