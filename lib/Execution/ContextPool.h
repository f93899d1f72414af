// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Contexts and pipelines that serve many compilations.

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

/// Setting up a context and a pipeline takes longer than compiling a small
/// function, so they are kept. A context never frees its attributes and types,
/// so it is retired after a while.
class ContextPool {
public:
  /// Lends `body` a workbench that no other thread is using.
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
  std::map<
      std::tuple<Target::Kind, int, ObjectCompiler::Effort, bool, std::string>,
      ObjectCompiler>
      compilers;
  /// The bytes of the programs and of their code.
  size_t wear = 0;
};

} // namespace mlir::named

#endif // NAMED_LIB_EXECUTION_CONTEXTPOOL_H
