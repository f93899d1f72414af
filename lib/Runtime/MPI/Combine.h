// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Combines arrays element by element, as the dialect's pointwise ops do.

#ifndef NAMED_LIB_RUNTIME_MPI_COMBINE_H
#define NAMED_LIB_RUNTIME_MPI_COMBINE_H

#include <cstddef>
#include <string_view>

namespace mlir::named::runtime {

/// Combines `count` elements of each of `parts`, in their order. f16 and bf16
/// are rounded once, at the end.
using Combiner = void (*)(void *to, const void *const *parts, size_t numParts,
                          size_t count);

/// `element` is spelled as in MLIR, and `by` as for `named.all_reduce`. Null if
/// either is unknown.
Combiner findCombiner(std::string_view element, std::string_view by);

} // namespace mlir::named::runtime

#endif // NAMED_LIB_RUNTIME_MPI_COMBINE_H
