// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The stack of source lines that an exporter records in a location.

#ifndef NAMED_LIB_ANALYSIS_AXES_SOURCEFRAMES_H
#define NAMED_LIB_ANALYSIS_AXES_SOURCEFRAMES_H

#include "mlir/IR/Location.h"

namespace mlir::named::detail {

/// Lines with a file, the innermost first.
struct SourceFrames {
  /// Appends those of `loc`, as callers of the ones so far.
  void add(Location loc);

  /// The innermost that is not in a framework, or else the innermost of all.
  size_t findUserFrame() const;

  SmallVector<FileLineColLoc, 8> lines;
};

} // namespace mlir::named::detail

#endif // NAMED_LIB_ANALYSIS_AXES_SOURCEFRAMES_H
