// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The CPU pipeline's options on the command line.

#ifndef NAMED_CODEGEN_CPU_FLAGS_H
#define NAMED_CODEGEN_CPU_FLAGS_H

#include "named/Codegen/CPU/Pipeline.h"

#include "mlir/Pass/PassOptions.h"

namespace mlir::named {

/// A base for the flags of any pipeline that ends in the CPU's.
struct CPUFlags : virtual detail::PassOptions {
  Option<int64_t> vectorBits{
      *this, "vector-bits",
      llvm::cl::desc("Schedule for vectors of this width, not the host's")};
  Option<int64_t> vectorRegisters{
      *this, "vector-registers",
      llvm::cl::desc("Schedule for this many vector registers")};
  Option<int64_t> l1Bytes{
      *this, "l1-bytes",
      llvm::cl::desc("Schedule for an L1 data cache of this size")};
  Option<int64_t> l2Bytes{
      *this, "l2-bytes",
      llvm::cl::desc("Schedule for an L2 cache of this size")};
  Option<bool> remarks{
      *this, "remarks", llvm::cl::init(false),
      llvm::cl::desc("Point out each op that is left to plain loops")};

  CPUTarget getTarget() const {
    return {vectorBits, vectorRegisters, l1Bytes, l2Bytes};
  }
};

/// Registers `--test-named-cpu`, which runs chosen steps of the pipeline. It is
/// for this project's tests, and may change in any release.
void registerCPUTestPipeline();

} // namespace mlir::named

#endif // NAMED_CODEGEN_CPU_FLAGS_H
