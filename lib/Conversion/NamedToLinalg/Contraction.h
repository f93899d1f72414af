// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The sum of a product of any number of tensors.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_CONTRACTION_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_CONTRACTION_H

#include "OpLowering.h"

namespace mlir::named {

/// The product of `factors`, summed over the axes that the result lacks. They
/// are multiplied in pairs, and each axis is summed as soon as it can be.
View contract(OpLowering &l, SmallVector<View, 3> factors);

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_CONTRACTION_H
