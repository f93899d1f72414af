// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The JIT: compiles one function of a program and calls it.

#ifndef NAMED_EXECUTION_EXECUTABLE_H
#define NAMED_EXECUTION_EXECUTABLE_H

#include "named/Execution/ObjectCompiler.h"
#include "named/Support/Source.h"

namespace mlir::named {

/// The dialects that a program may use, with all that compiling them needs.
const DialectRegistry &getCompilerRegistry();

/// Calls `body` with the module of a source that has passed `checkSource`,
/// unless it does not parse. Prints the diagnostics of both.
void withParsedSource(Source source, raw_ostream &diagnostics,
                      function_ref<void(ModuleOp)> body);
/// In a context that has `getCompilerRegistry`.
void withParsedSource(Source source, MLIRContext &context,
                      raw_ostream &diagnostics,
                      function_ref<void(ModuleOp)> body);

/// As `runtime::readDefaultThreadCount` gives it.
llvm::Expected<unsigned> getDefaultThreadCount();

struct CallOptions {
  /// On the CPU.
  unsigned threads = 1;
  /// On a device: the CUDA stream, and whether tensor results stay there, to be
  /// ready in its order.
  void *stream = nullptr;
  bool resultsOnDevice = false;
};

/// Independent of any `MLIRContext`, and callable from several threads at once.
class Executable {
public:
  /// Compiles what the function `entry` reaches, in a source that has passed
  /// `checkSource`.
  static FailureOr<Executable> compile(Source source, StringRef entry,
                                       const Target &target,
                                       const CompileOptions &options,
                                       raw_ostream &diagnostics);

  /// Takes code for the kind and the chip of `target`.
  static llvm::Expected<Executable> link(CompiledCode code,
                                         const Target &target);

  const FunctionInfo &getInfo() const { return info; }

  /// Checks each argument's dtype, rank and static sizes, and runs. Arguments
  /// are only read, and no result shares memory with anything else. A tensor
  /// may be on the host or on the target's device; a scalar is on the host.
  llvm::Expected<std::vector<Array>> call(ArrayRef<ArrayView> arguments,
                                          const CallOptions &options) const;

private:
  struct Kernels;

  Executable(FunctionInfo info, std::shared_ptr<void> entry,
             std::shared_ptr<Kernels> kernels)
      : info(std::move(info)), entry(std::move(entry)),
        kernels(std::move(kernels)) {}

  llvm::Error checkArguments(ArrayRef<ArrayView> arguments) const;

  FunctionInfo info;
  /// A `runtime::EntryPoint`.
  std::shared_ptr<void> entry;
  /// Null on the CPU.
  std::shared_ptr<Kernels> kernels;
};

} // namespace mlir::named

#endif // NAMED_EXECUTION_EXECUTABLE_H
