// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Compiles a module to an object file for this process.

#ifndef NAMED_LIB_EXECUTION_OBJECTCOMPILER_H
#define NAMED_LIB_EXECUTION_OBJECTCOMPILER_H

#include "named/Execution/Executable.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace mlir {
class PassManager;
} // namespace mlir

namespace mlir::named {

/// The passes and the back end for one target and one set of options. It serves
/// any number of modules of its context, one at a time.
class ObjectCompiler {
public:
  /// How hard LLVM works on the host's code.
  enum class Effort : uint8_t { Least, Full };

  /// The context needs `getCompilerRegistry`, and receives the diagnostics.
  /// `target` decides the chip and the format of kernels, whatever `options`
  /// say.
  ObjectCompiler(MLIRContext *context, const Target &target,
                 CompileOptions options, Effort effort = Effort::Full);
  ~ObjectCompiler();

  /// Takes what `isolateEntry` has left and returned, and leaves it lowered.
  FailureOr<CompiledCode> run(ModuleOp module, FunctionInfo info);

private:
  llvm::Expected<std::string> emitHostCode(ModuleOp module);

  bool isEmulated;
  Effort effort;
  std::unique_ptr<PassManager> passes;
  /// These follow, and only their result is verified.
  std::unique_ptr<PassManager> latePasses;
  std::unique_ptr<llvm::TargetMachine> machine;
};

} // namespace mlir::named

#endif // NAMED_LIB_EXECUTION_OBJECTCOMPILER_H
