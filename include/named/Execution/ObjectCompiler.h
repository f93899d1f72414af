// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// From a module to code for this process.

#ifndef NAMED_EXECUTION_OBJECTCOMPILER_H
#define NAMED_EXECUTION_OBJECTCOMPILER_H

#include "named/Execution/FunctionInfo.h"
#include "named/Execution/Target.h"
#include "named/Pipelines/Pipelines.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace mlir {
class PassManager;
} // namespace mlir

namespace mlir::named {

/// A compiled function that has yet to be linked.
struct CompiledCode {
  FunctionInfo info;
  std::string object;
  /// What the device's driver loads.
  std::string kernels;
};

/// The passes and the back end for one target and one set of options. It serves
/// any number of modules of its context, one at a time.
class Lowering {
public:
  /// How hard LLVM works on the host's code.
  enum class Effort : uint8_t { Least, Full };

  /// The context needs `getCompilerRegistry`, and receives the diagnostics.
  /// `target` decides the chip and the format of kernels, whatever `options`
  /// say.
  Lowering(MLIRContext *context, const Target &target, CompileOptions options,
           Effort effort = Effort::Full);
  ~Lowering();

  /// Takes what `isolateEntry` has left and returned, and leaves it lowered.
  FailureOr<CompiledCode> run(ModuleOp module, FunctionInfo info);

private:
  llvm::Expected<std::string> emitHostCode(ModuleOp module);

  Target::Kind kind;
  Effort effort;
  std::unique_ptr<PassManager> passes;
  /// These follow, and only their result is verified.
  std::unique_ptr<PassManager> latePasses;
  std::unique_ptr<llvm::TargetMachine> machine;
};

} // namespace mlir::named

#endif // NAMED_EXECUTION_OBJECTCOMPILER_H
