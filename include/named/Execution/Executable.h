// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The JIT: compiles one function of a program and calls it.

#ifndef NAMED_EXECUTION_EXECUTABLE_H
#define NAMED_EXECUTION_EXECUTABLE_H

#include "named/Execution/Callable.h"
#include "named/Execution/FunctionInfo.h"
#include "named/Execution/Target.h"
#include "named/Pipelines/Pipelines.h"
#include "named/Support/Source.h"

#include <deque>

namespace mlir::named {
namespace runtime {
class DeviceProgram;
} // namespace runtime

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

/// A compiled function that has yet to be linked.
struct CompiledCode {
  FunctionInfo info;
  std::string object;
  /// What the device's driver loads.
  std::string kernels;
};

/// A function that is linked into this process. It needs no `MLIRContext`.
class Executable final : public Callable {
public:
  /// Compiles what the function `entry` reaches, in a source that has passed
  /// `checkSource`. Returns null on failure.
  static std::unique_ptr<Executable> compile(Source source, StringRef entry,
                                             const Target &target,
                                             const CompileOptions &options,
                                             raw_ostream &diagnostics);

  /// Takes code that was compiled for `target`.
  static llvm::Expected<std::unique_ptr<Executable>>
  link(CompiledCode code, const Target &target, std::string warnings = {});

  ~Executable() override;

  const FunctionInfo &getInfo() const { return info; }

  llvm::Error invoke(runtime::LibraryCall &call,
                     const CallOptions &options) const override;

private:
  Executable(CompiledCode code, std::shared_ptr<void> entry,
             const Target &target);

  const FunctionInfo info;
  /// Keeps the host code mapped.
  const std::shared_ptr<void> entry;
  const std::string kernels;
  /// Both are null on the CPU.
  runtime::Device *const gpu;
  std::unique_ptr<runtime::DeviceProgram> program;

  NamedFunction signature = {};
  /// The arguments and then the results of `signature`, and their dim names.
  std::vector<NamedValue> values;
  std::deque<SmallVector<const char *>> names;
};

} // namespace mlir::named

#endif // NAMED_EXECUTION_EXECUTABLE_H
