// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Upstream's parsers of `linalg.generic` and `vector.contract` take each entry
// of `iterator_types` for a string, and crash on anything else.

#ifndef NAMED_LIB_SUPPORT_ITERATORTYPES_H
#define NAMED_LIB_SUPPORT_ITERATORTYPES_H

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace mlir::named {

/// The offset in the program `text` of the first such entry.
std::optional<size_t> findBadIteratorType(llvm::StringRef text);

} // namespace mlir::named

#endif // NAMED_LIB_SUPPORT_ITERATORTYPES_H
