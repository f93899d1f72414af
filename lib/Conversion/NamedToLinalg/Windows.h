// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// An operand as sliding windows see it, and the convolution built on that.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_WINDOWS_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_WINDOWS_H

#include "OpLowering.h"

namespace mlir::named {

/// Operand 0 as its windows see it: cut or padded with `filler` to exactly the
/// points that they span, and indexed by windows and taps.
View slideOver(OpLowering &l, Value filler);

/// The result of an op with the signature of `convolutionRule`.
Value lowerConvolution(OpLowering &l);

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_WINDOWS_H
