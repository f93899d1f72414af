// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Reuses contexts and pipelines across compilations.

#ifndef NAMED_LIB_EXECUTION_CONTEXTPOOL_H
#define NAMED_LIB_EXECUTION_CONTEXTPOOL_H

#include "ObjectCompiler.h"

#include <map>

namespace mlir::named {

/// What compiled code depends on, besides the program.
struct Configuration {
  Target target;
  ObjectCompiler::Effort effort = ObjectCompiler::Effort::Full;
  bool strict = false;
  /// As for `parseCompileOptions`.
  StringRef optionText = {};
  /// What the fields above amount to.
  CompileOptions options = {};
};

/// A reusable context and its compilers, from a pool. Setting them up takes
/// longer than compiling a small function. A context never frees its attributes
/// and types, so it is dropped after a while.
class ContextPool {
public:
  /// Calls `body` with a context that no other thread is using.
  static llvm::Expected<CompiledCode>
  borrow(function_ref<llvm::Expected<CompiledCode>(ContextPool &)> body);

  MLIRContext &getContext() { return context; }

  /// Compiles text or bytecode. An empty `entry` stands for `main`, or without
  /// one for the only public function. An error holds all diagnostics.
  llvm::Expected<CompiledCode> compile(StringRef program, StringRef entry,
                                       const Configuration &configuration,
                                       std::string &warnings);

  ObjectCompiler &getCompiler(const Configuration &configuration);

private:
  ContextPool();

  MLIRContext context;
  std::map<std::tuple<bool, int, ObjectCompiler::Effort, bool, std::string>,
           ObjectCompiler>
      compilers;
  /// The bytes of the programs and of their code.
  size_t usedBytes = 0;
};

} // namespace mlir::named

#endif // NAMED_LIB_EXECUTION_CONTEXTPOOL_H
