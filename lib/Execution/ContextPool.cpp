// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Lends out idle contexts, and compiles in them.

#include "ContextPool.h"

#include "named/Builder/FunctionCopy.h"
#include "named/Execution/Cache.h"
#include "named/Execution/ForkGuard.h"

#include <mutex>

using namespace mlir;
using namespace mlir::named;

/// About 250 small functions.
constexpr size_t kMaxUsedBytes = size_t{1} << 20;
constexpr size_t kMaxIdle = 4;

ContextPool::ContextPool()
    : context(getCompilerRegistry(), MLIRContext::Threading::DISABLED) {
  context.printOpOnDiagnostic(false);
}

llvm::Expected<CompiledCode> ContextPool::borrow(
    function_ref<llvm::Expected<CompiledCode>(ContextPool &)> body) {
  static std::mutex mutex;
  // Never destroyed, which would only slow the exit.
  static auto &idle = *new SmallVector<std::unique_ptr<ContextPool>>;
  ForkGuard guard;
  std::unique_ptr<ContextPool> pooled;
  if (std::scoped_lock<std::mutex> lock(mutex); !idle.empty())
    pooled = idle.pop_back_val();
  if (!pooled)
    pooled.reset(new ContextPool);
  llvm::Expected<CompiledCode> code = body(*pooled);
  pooled->usedBytes +=
      code ? code->object.size() + code->kernels.size() : kMaxUsedBytes / 64;
  std::scoped_lock<std::mutex> lock(mutex);
  if (pooled->usedBytes < kMaxUsedBytes && idle.size() < kMaxIdle)
    idle.push_back(std::move(pooled));
  return code;
}

ObjectCompiler &ContextPool::getCompiler(const Configuration &configuration) {
  const auto &[target, effort, strict, text, options] = configuration;
  return compilers
      .try_emplace(
          {target.isEmulated, target.capability, effort, strict, text.str()},
          &context, target, options, effort)
      .first->second;
}

llvm::Expected<CompiledCode>
ContextPool::compile(StringRef program, StringRef entry,
                     const Configuration &configuration,
                     std::string &warnings) {
  usedBytes += program.size();
  llvm::Expected<Source> source = checkSource(
      llvm::MemoryBuffer::getMemBufferCopy(program, kProgramName), context);
  if (!source)
    return source.takeError();
  std::string diagnostics;
  llvm::raw_string_ostream stream(diagnostics);
  FailureOr<CompiledCode> code = failure();
  withParsedSource(std::move(*source), context, stream, [&](ModuleOp module) {
    FailureOr<FunctionInfo> info =
        isolateEntry(module, entry.empty() ? findDefaultEntry(module) : entry);
    if (succeeded(info))
      code = getCompiler(configuration).run(module, std::move(*info));
  });
  StringRef text = StringRef(diagnostics).rtrim();
  if (failed(code))
    return llvm::createStringError(text);
  warnings = text;
  return std::move(*code);
}
