// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Upstream's rewrite patterns, less those that give wrong results.

#ifndef NAMED_SUPPORT_PATTERNS_H
#define NAMED_SUPPORT_PATTERNS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::named {

/// Removes the patterns of these class names, in any namespace, since compilers
/// spell an anonymous one differently. Reports a name that matches none.
LogicalResult removePatterns(RewritePatternSet &patterns,
                             ArrayRef<StringRef> names);

/// Adds the sound canonicalization patterns of all loaded dialects.
LogicalResult addCanonicalizations(RewritePatternSet &patterns);

/// Keeps the other ones from applying in `context`, whichever pass has them.
void skipUnsoundPatterns(MLIRContext *context);

} // namespace mlir::named

#endif // NAMED_SUPPORT_PATTERNS_H
