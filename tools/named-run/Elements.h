// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Generates and prints the elements of a contiguous host tensor.

#ifndef NAMED_TOOLS_NAMED_RUN_ELEMENTS_H
#define NAMED_TOOLS_NAMED_RUN_ELEMENTS_H

#include "named/Execution/Tensors.h"

namespace mlir::named {

/// Floats are uniform from -1 to 1, and integers from 1 to 9. The same seed
/// gives the same values on every machine.
void fillRandomly(const NamedTensor &tensor, uint64_t seed);

/// Lays the elements out as NumPy's `print` does, eliding most of a large
/// tensor. A float has the fewest digits that identify it.
void printElements(llvm::raw_ostream &stream, const NamedTensor &tensor);

} // namespace mlir::named

#endif // NAMED_TOOLS_NAMED_RUN_ELEMENTS_H
