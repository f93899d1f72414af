// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "named/Support/Patterns.h"
#include "named/Config.h"

#include "mlir/Rewrite/PatternApplicator.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;

/// Gives a carried tensor its initial size, though the loop may change it.
constexpr StringLiteral kUnsoundLoopPattern = "ForOpTensorCastFolder";

static bool isNamed(StringRef debugName, StringRef name) {
  return debugName.consume_back(name) &&
         (debugName.empty() || debugName.ends_with("::"));
}

void named::skipUnsoundPatterns(MLIRContext *context) {
  // A debugger or a log may have the handler already.
  if (context->hasActionHandler())
    return;
  context->registerActionHandler(
      [](function_ref<void()> transform, const tracing::Action &action) {
        SmallString<128> text;
        llvm::raw_svector_ostream stream(text);
        // Only its text tells which pattern an action applies.
        if (isa<ApplyPatternAction>(action))
          action.print(stream);
        if (!isNamed(text, kUnsoundLoopPattern))
          transform();
      });
}

LogicalResult named::removePatterns(RewritePatternSet &patterns,
                                    ArrayRef<StringRef> names) {
  auto &all = patterns.getNativePatterns();
  for (StringRef name : names) {
    size_t before = all.size();
    llvm::erase_if(all, [&](const std::unique_ptr<RewritePattern> &pattern) {
      return isNamed(pattern->getDebugName(), name);
    });
    // A newer MLIR may have mended or dropped the pattern.
    if (all.size() == before && LLVM_VERSION_MAJOR <= NAMED_NEWEST_TESTED_MLIR)
      return emitError(UnknownLoc::get(patterns.getContext()))
             << "cannot turn off the unsound pattern '" << name
             << "', because this MLIR has none of that name";
  }
  return success();
}

LogicalResult named::addCanonicalizations(RewritePatternSet &patterns) {
  MLIRContext *context = patterns.getContext();
  for (Dialect *dialect : context->getLoadedDialects())
    dialect->getCanonicalizationPatterns(patterns);
  for (RegisteredOperationName name : context->getRegisteredOperations())
    name.getCanonicalizationPatterns(patterns, context);
  if (!context->getLoadedDialect("scf"))
    return success();
  return removePatterns(patterns, {kUnsoundLoopPattern});
}
