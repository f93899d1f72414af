// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Making up and showing the elements of an array of any dtype.

#ifndef NAMED_TOOLS_NAMED_RUN_ELEMENTS_H
#define NAMED_TOOLS_NAMED_RUN_ELEMENTS_H

#include "named/Execution/Array.h"

namespace mlir::named {

/// Floats are uniform from -1 to 1, and integers from 1 to 9. The same seed
/// gives the same values on every machine.
void fillRandomly(const Array &array, uint64_t seed);

/// Lays the elements out as NumPy's `print` does, eliding most of a large
/// array. A float has the fewest digits that identify it.
void printElements(llvm::raw_ostream &stream, const Array &array);

} // namespace mlir::named

#endif // NAMED_TOOLS_NAMED_RUN_ELEMENTS_H
