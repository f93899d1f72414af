// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// NumPy's .npy format, versions 1 to 3.

#ifndef NAMED_TOOLS_NAMED_RUN_NPY_H
#define NAMED_TOOLS_NAMED_RUN_NPY_H

#include "named/Execution/Array.h"

namespace mlir::named {

/// Converts Fortran order and either byte order. Two opaque bytes, which is how
/// NumPy saves `ml_dtypes.bfloat16`, are read as bf16.
llvm::Expected<Array> parseNpy(llvm::StringRef bytes);

void writeNpy(llvm::raw_ostream &stream, const Array &array);

} // namespace mlir::named

#endif // NAMED_TOOLS_NAMED_RUN_NPY_H
