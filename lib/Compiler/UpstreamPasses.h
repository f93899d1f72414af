// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Upstream's `canonicalize`, `inline` and `expand-strided-metadata`, mended so
// that they keep names and values, and take what the conversion gives.

#ifndef NAMED_LIB_COMPILER_UPSTREAMPASSES_H
#define NAMED_LIB_COMPILER_UPSTREAMPASSES_H

namespace mlir::named {

/// Registers them under upstream's names. Of this and upstream's registration,
/// the earlier one holds.
void registerMendedUpstreamPasses();

} // namespace mlir::named

#endif // NAMED_LIB_COMPILER_UPSTREAMPASSES_H
