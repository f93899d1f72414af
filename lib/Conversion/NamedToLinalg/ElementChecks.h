// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Run-time checks of the elements of operands.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_ELEMENTCHECKS_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_ELEMENTCHECKS_H

#include "OpLowering.h"

namespace mlir::named {

/// Fails the call unless `holds` gives true for the elements of `views` at all
/// their points. `complaint` follows the op's name in the message.
void requireOfAll(OpLowering &l, ArrayRef<View> views, StringRef complaint,
                  Body holds);

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_ELEMENTCHECKS_H
