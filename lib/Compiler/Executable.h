// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The JIT: compiles one function of a program and calls it.

#ifndef NAMED_LIB_COMPILER_EXECUTABLE_H
#define NAMED_LIB_COMPILER_EXECUTABLE_H

#include "Compiler/FunctionInfo.h"
#include "Compiler/NativeCode.h"
#include "Compiler/Pipelines.h"
#include "Compiler/Source.h"

namespace mlir::named {

/// The dialects that a program may use, with all that compiling them needs.
const DialectRegistry &getCompilerRegistry();

/// Calls `body` with the module of a source that has passed `checkSource`,
/// unless it does not parse. Prints the diagnostics of both.
void withParsedSource(Source source, raw_ostream &diagnostics,
                      function_ref<void(ModuleOp)> body);

/// `NAMED_NUM_THREADS` if set, or else the number of processors.
llvm::Expected<unsigned> getDefaultThreadCount();

/// Independent of any `MLIRContext`, and callable from several threads at once.
class Executable {
public:
  /// Compiles what the function `entry` reaches, and leaves `module` lowered.
  /// Its context needs `getCompilerRegistry`, and receives the diagnostics.
  static FailureOr<Executable> compile(ModuleOp module, StringRef entry,
                                       const CompileOptions &options);

  /// Compiles a source that has passed `checkSource`.
  static FailureOr<Executable> compile(Source source, StringRef entry,
                                       const CompileOptions &options,
                                       raw_ostream &diagnostics);

  const FunctionInfo &getInfo() const { return info; }

  /// Checks each argument's dtype, rank and static sizes, and runs. Arguments
  /// are only read, and no result shares memory with anything else.
  llvm::Expected<std::vector<Array>> call(ArrayRef<ArrayView> arguments,
                                          unsigned threads) const;

private:
  Executable(FunctionInfo info, NativeCode code)
      : info(std::move(info)), code(std::move(code)) {}

  FunctionInfo info;
  NativeCode code;
};

} // namespace mlir::named

#endif // NAMED_LIB_COMPILER_EXECUTABLE_H
