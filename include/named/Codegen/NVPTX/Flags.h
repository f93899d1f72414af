// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The NVPTX pipeline's options on the command line.

#ifndef NAMED_CODEGEN_NVPTX_FLAGS_H
#define NAMED_CODEGEN_NVPTX_FLAGS_H

#include "named/Codegen/NVPTX/Pipeline.h"

#include "mlir/Pass/PassOptions.h"

namespace mlir::named {

/// A base for the flags of any pipeline that ends in the NVPTX one.
struct NVPTXFlags : virtual detail::PassOptions {
  Option<std::string> chip{*this, "chip",
                           llvm::cl::init(NVPTXPipelineOptions().chip),
                           llvm::cl::desc("The oldest GPU to run on")};
  Option<bool> tf32{
      *this, "tf32", llvm::cl::init(false),
      llvm::cl::desc("Round the factors of f32 products to TF32")};
  Option<int64_t> multiprocessors{
      *this, "multiprocessors",
      llvm::cl::desc("Schedule for this many, not the chip's usual number")};
  Option<std::string> toolkit{
      *this, "toolkit",
      llvm::cl::desc("The CUDA toolkit that holds libdevice")};
  Option<bool> remarks{*this, "remarks", llvm::cl::init(false),
                       llvm::cl::desc("Say which kernel runs each op")};

  NVPTXPipelineOptions getOptions() const {
    return {chip, tf32, multiprocessors, toolkit, remarks};
  }
};

/// Registers `--test-named-nvptx`, which stops the pipeline early. It is for
/// this project's tests, and may change in any release.
void registerNVPTXTestPipeline();

} // namespace mlir::named

#endif // NAMED_CODEGEN_NVPTX_FLAGS_H
