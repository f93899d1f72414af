// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// NumPy's .npy format, versions 1 to 3.

#ifndef NAMED_TOOLS_NAMED_RUN_NPY_H
#define NAMED_TOOLS_NAMED_RUN_NPY_H

#include "named/Execution/Tensors.h"

namespace mlir::named {

/// Converts Fortran order and either byte order. Two opaque bytes, which is how
/// NumPy saves `ml_dtypes.bfloat16`, are read as bf16.
llvm::Expected<OwnedTensor> parseNpy(llvm::StringRef bytes);

/// Takes a contiguous host tensor.
void writeNpy(llvm::raw_ostream &stream, const NamedTensor &tensor);

} // namespace mlir::named

#endif // NAMED_TOOLS_NAMED_RUN_NPY_H
