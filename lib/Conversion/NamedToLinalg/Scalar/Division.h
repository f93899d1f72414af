// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Rounded quotients and their remainders, of integers and floats. None of them
// traps: an integer divisor of 0 gives an unspecified value.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_SCALAR_DIVISION_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_SCALAR_DIVISION_H

#include "Scalars.h"

namespace mlir::named {

/// Rounded toward 0, as in C.
Value truncatedQuotient(Scalars &s, Value a, Value b);
Value truncatedRemainder(Scalars &s, Value a, Value b);

/// Rounded down, as in Python.
Value flooredQuotient(Scalars &s, Value a, Value b);
Value flooredRemainder(Scalars &s, Value a, Value b);

} // namespace mlir::named

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_SCALAR_DIVISION_H
