// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The stack of source lines that an exporter records in a location.

#ifndef NAMED_RULES_SOURCEFRAMES_H
#define NAMED_RULES_SOURCEFRAMES_H

#include "mlir/IR/Location.h"

namespace mlir::named {

/// Lines with a file, the innermost first.
struct SourceFrames {
  /// Appends those of `loc`, as callers of the ones so far.
  void add(Location loc);

  /// The innermost that is not in a framework, or else the innermost of all.
  size_t findUserFrame() const;

  SmallVector<FileLineColLoc, 8> lines;
};

/// Exporters name a location "encoder/attention/reshape". This gives the path
/// of modules, and the last part. Both are empty without a name.
std::pair<StringRef, StringRef> splitScope(Location loc);

/// Whether that path marks an op of a backward pass.
bool isInBackwardPass(Location loc);

/// `loc`, or the user's line in it if MLIR could show it only as unknown.
Location getShownLocation(Location loc);

} // namespace mlir::named

#endif // NAMED_RULES_SOURCEFRAMES_H
