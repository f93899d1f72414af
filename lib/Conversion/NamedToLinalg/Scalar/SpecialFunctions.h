// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Special functions that the math dialect lacks. "DLMF" in their comments is
// NIST's Digital Library of Mathematical Functions.

#ifndef NAMED_LIB_CONVERSION_NAMEDTOLINALG_SCALAR_SPECIALFUNCTIONS_H
#define NAMED_LIB_CONVERSION_NAMEDTOLINALG_SCALAR_SPECIALFUNCTIONS_H

#include "Real.h"

namespace mlir::named::real {

/// None of these branches or loops, so they vectorise and fuse.
Real lgamma(Real x);
Real digamma(Real x);
Real polygamma(uint64_t order, Real x);
Real erfinv(Real x);
Real besselI0(Real x);
Real besselI1(Real x);

/// The regularised incomplete gamma function: P(a, x), or with `upper`,
/// Q(a, x). It loops at most 122 times.
Real incompleteGamma(Real a, Real x, bool upper);

} // namespace mlir::named::real

#endif // NAMED_LIB_CONVERSION_NAMEDTOLINALG_SCALAR_SPECIALFUNCTIONS_H
